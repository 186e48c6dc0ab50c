"""What surrounds the workspaces: menus, the list of spaces, opening, saving and exporting."""
