opvet_test(settings USES opvet_settings)
