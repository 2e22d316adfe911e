"""`python -m lifelog_ui` is the `lifelog` program. Login entries start it this way."""

from lifelog_ui.launch import main

main()
