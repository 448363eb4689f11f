opvet_pytest(findings)
