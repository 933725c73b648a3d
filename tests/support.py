"""The mark of the few tests that need real recordings, or the speaker and tagger models kept with them."""

import pytest

from tools.fixtures.corpus import SHARED

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared corpus beside the checkout")
