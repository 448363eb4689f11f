opvet_pytest(cli)
