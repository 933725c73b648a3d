from sebench.cli.main import main

main()
