from ridgegate.cli import main

main()
