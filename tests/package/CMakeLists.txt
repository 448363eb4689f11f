opvet_pytest(package)
