// Package language tells a source file's language from its name.
package language

import (
	"path"
	"strings"
)

// Language is a programming language, or None for a file that is not code.
type Language string

// The languages whose tests Guardian reads, and Other for code that it only recognises.
const (
	None       Language = ""
	Other      Language = "other"
	Go         Language = "go"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Python     Language = "python"
	Notebook   Language = "notebook"
	Java       Language = "java"
	Kotlin     Language = "kotlin"
	CSharp     Language = "csharp"
	Ruby       Language = "ruby"
	Rust       Language = "rust"
	Swift      Language = "swift"
	PHP        Language = "php"
)

// Of returns the language of the file at the slash-separated path.
func Of(file string) Language {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return Go
	case ".js", ".jsx", ".mjs", ".cjs":
		return JavaScript
	case ".ts", ".tsx", ".mts", ".cts":
		return TypeScript
	case ".py":
		return Python
	case ".ipynb":
		return Notebook
	case ".java":
		return Java
	case ".kt", ".kts":
		return Kotlin
	case ".cs":
		return CSharp
	case ".rb":
		return Ruby
	case ".rs":
		return Rust
	case ".swift":
		return Swift
	case ".php":
		return PHP
	case ".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".scala", ".groovy", ".clj", ".dart", ".ex", ".exs", ".erl",
		".hs", ".lua", ".ml", ".fs", ".vb", ".zig", ".jl", ".r", ".pl", ".coffee", ".bats":
		return Other
	}
	return None
}
