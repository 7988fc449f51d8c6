package catalog

var staticRules []Rule
