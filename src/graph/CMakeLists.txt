opvet_module(graph USES fmt::fmt)
