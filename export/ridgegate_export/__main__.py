from ridgegate_export.cli import main

main()
