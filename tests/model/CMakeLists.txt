opvet_pytest(model)
