from vmmr.cli.app import main

main()
