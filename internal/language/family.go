package language

// Family gives one name to the languages whose tests can call each other's code.
func Family(file string) Language {
	switch lang := Of(file); lang {
	case TypeScript:
		return JavaScript
	case Notebook:
		return Python
	case Kotlin:
		return Java
	default:
		return lang
	}
}
