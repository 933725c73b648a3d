"""Cards and profiles, installed as sebench.models."""
