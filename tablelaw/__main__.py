from tablelaw.cli import main

main()
