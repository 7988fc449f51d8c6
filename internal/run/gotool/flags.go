package gotool

import (
	"fmt"
	"slices"
	"strings"
)

// Flags are arguments of `go test`, sorted by who obeys them.
type Flags struct {
	// Build goes to the go command, and Binary to a test binary.
	Build, Binary []string
	Tags          []string
}

// flagKind is what becomes of a flag of `go test`.
type flagKind int

const (
	// forBinary is the kind of the flags that tests define themselves.
	forBinary flagKind = iota
	forTesting
	forBuild
	forTags
	// dropped flags would break a run, or say how to do what Guardian does in its own way.
	dropped
	// refused flags ask for something that is no test run.
	refused
)

// flagKinds lists the flags of `go help testflag` and `go help build`. A trailing = marks one that takes a value.
var flagKinds = map[flagKind]string{
	forTesting: "short fullpath run= skip= timeout= parallel= cpu=",
	forBuild: "race msan asan trimpath linkshared modcacherw buildvcs asmflags= buildmode= compiler= gccgoflags= gcflags= " +
		"installsuffix= ldflags= mod= modfile= p= pgo= pkgdir= toolexec=",
	forTags: "tags=",
	// Under coverage the go command ignores overlays.
	dropped: "v x a work json failfast cover benchmem artifacts count= shuffle= vet= covermode= coverpkg= coverprofile= outputdir= " +
		"benchtime= blockprofile= blockprofilerate= cpuprofile= memprofile= memprofilerate= mutexprofile= mutexprofilefraction= trace= " +
		"fuzztime= fuzzminimizetime=",
	refused: "c n o= C= exec= overlay= list= bench= fuzz=",
}

func kindOf(name string) (kind flagKind, takesValue bool) {
	for kind, names := range flagKinds {
		if known := strings.Fields(names); slices.Contains(known, name) || slices.Contains(known, name+"=") {
			return kind, slices.Contains(known, name+"=")
		}
	}
	return forBinary, false
}

// ParseFlags reads arguments as `go test` does.
func ParseFlags(args []string) (Flags, error) {
	var flags Flags
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimLeft(args[i], "-"), "test."), "=")
		kind, takesValue := kindOf(name)
		isLast := i == len(args)-1
		switch {
		case !strings.HasPrefix(args[i], "-"):
			return flags, fmt.Errorf("%q is not a flag of `go test`; name packages before --, and write a flag's value as -flag=value", args[i])
		case name == "args":
			flags.Binary = append(flags.Binary, args[i+1:]...)
			return flags, nil
		case kind == refused:
			return flags, fmt.Errorf("the `go test` flag -%s has no place in mutation testing; leave it out", name)
		case takesValue && !hasValue && isLast:
			return flags, fmt.Errorf("the `go test` flag -%s needs a value; write -%[1]s=VALUE", name)
		case !hasValue && (takesValue || kind == forBinary && !isLast && !strings.HasPrefix(args[i+1], "-")):
			i++
			value, hasValue = args[i], true
		}
		if hasValue {
			name += "=" + value
		}
		flags.add(kind, name, value)
	}
	return flags, nil
}

func (f *Flags) add(kind flagKind, spelled, value string) {
	switch kind {
	case forBinary:
		f.Binary = append(f.Binary, "-"+spelled)
	case forTesting:
		f.Binary = append(f.Binary, "-test."+spelled)
	case forTags:
		f.Tags = append(f.Tags, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })...)
	case forBuild:
		if spelled != "mod=mod" { // It would let the go command write go.mod.
			f.Build = append(f.Build, "-"+spelled)
		}
	}
}

// withDefaults puts the flags of GOFLAGS first, so that these override them. As for the go command, a
// flag there that is meant for another of its subcommands does not apply.
func (f Flags) withDefaults(goflags string) Flags {
	var all Flags
	for _, flag := range splitGOFLAGS(goflags) {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(flag, "-"), "test."), "=")
		if kind, _ := kindOf(name); kind != forBinary {
			one, _ := ParseFlags([]string{flag}) // What it refuses, it leaves out.
			all = all.Then(one)
		}
	}
	return all.Then(f)
}

// Then adds flags that override these.
func (f Flags) Then(more Flags) Flags {
	return Flags{slices.Concat(f.Build, more.Build), slices.Concat(f.Binary, more.Binary), slices.Concat(f.Tags, more.Tags)}
}

// splitGOFLAGS splits at spaces. A flag that holds some is in quotes as a whole.
func splitGOFLAGS(goflags string) (flags []string) {
	for rest := strings.TrimSpace(goflags); rest != ""; rest = strings.TrimSpace(rest) {
		ends := " \t\r\n"
		if rest[0] == '"' || rest[0] == '\'' {
			ends, rest = rest[:1], rest[1:]
		}
		end := strings.IndexAny(rest+ends, ends)
		flags, rest = append(flags, rest[:end]), rest[min(end+1, len(rest)):]
	}
	return flags
}
