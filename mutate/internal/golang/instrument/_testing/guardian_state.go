package testing

import (
	"os"
	"reflect"
	"runtime"
	"time"
	"unsafe"
)

// guardianState is a copy of all that can be reached from some variables, and can put it back in place.
// Go never moves what a variable leads to, and the copy keeps it from being collected.
type guardianState struct {
	blocks       []guardianBlock
	maps         []guardianMap
	surroundings guardianSurroundings

	seen map[guardianObject]bool
	// room counts down what may yet be copied. It is below 0 once there was too much, or something could not be read.
	room int
	// inSystem is set below a value that stands for something outside the process, such as an open file.
	inSystem bool
}

type guardianObject struct {
	address unsafe.Pointer
	size    int
	kind    reflect.Type
}

// guardianBlock is a pointer or a slice, and another to a copy of what it led to.
type guardianBlock struct {
	live, saved reflect.Value
	size        int
	inSystem    bool
}

type guardianMap struct {
	live         reflect.Value
	keys, values []reflect.Value
	inSystem     bool
}

// A unit of room is about 15 ns for each job, so all of it takes as long as a process does to start.
const (
	guardianRoom         = 1 << 17
	guardianBytesPerUnit = 128
	guardianUnitsOfEntry = 8
)

// saveGuardianState is nil where some state cannot be seen, as that of another goroutine.
func saveGuardianState(roots []interface{}) *guardianState {
	if !guardianIsAlone() {
		return nil
	}
	s := &guardianState{surroundings: readGuardianSurroundings(), seen: map[guardianObject]bool{}, room: guardianRoom}
	for _, root := range append([]interface{}{&os.Args, &os.Stdin, &os.Stdout, &os.Stderr, &time.Local}, roots...) {
		s.save(guardianCopy(reflect.ValueOf(root)))
	}
	if s.seen = nil; s.room < 0 {
		return nil
	}
	return s
}

// guardianIsAlone gives the goroutines of tests that have ended a moment to go.
func guardianIsAlone() bool {
	for deadline := time.Now().Add(2 * time.Millisecond); runtime.NumGoroutine() > 1 && time.Now().Before(deadline); {
		runtime.Gosched()
	}
	return runtime.NumGoroutine() == 1
}

// restore reports whether all is now as it was.
func (s *guardianState) restore() bool {
	if !guardianIsAlone() || !s.surroundings.restore() {
		return false
	}
	for _, b := range s.blocks {
		switch {
		case guardianSameBytes(b.live, b.saved, b.size):
		case b.inSystem:
			return false
		case b.live.Kind() == reflect.Slice:
			reflect.Copy(b.live, b.saved)
		default:
			b.live.Elem().Set(b.saved.Elem())
		}
	}
	for _, m := range s.maps {
		if m.isUnchanged() {
			continue
		}
		if m.inSystem {
			return false
		}
		m.live.Clear()
		for i, key := range m.keys {
			m.live.SetMapIndex(key, m.values[i])
		}
	}
	return true
}

func guardianSameBytes(a, b reflect.Value, size int) bool {
	return unsafe.String((*byte)(a.UnsafePointer()), size) == unsafe.String((*byte)(b.UnsafePointer()), size)
}

func (m guardianMap) isUnchanged() bool {
	if m.live.Len() != len(m.keys) {
		return false
	}
	now := reflect.New(m.live.Type().Elem())
	for i, key := range m.keys {
		value := m.live.MapIndex(key)
		if !value.IsValid() {
			return false
		}
		if now.Elem().Set(value); !guardianSameBytes(now, m.values[i].Addr(), int(value.Type().Size())) {
			return false
		}
	}
	return true
}

// guardianCopy gives a value an address.
func guardianCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// save copies what a value leads to. The value has an address, and its own bytes are saved already.
func (s *guardianState) save(v reflect.Value) {
	if s.room < 0 {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			// This way round, an unexported field may be read and written.
			s.save(reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem())
		}
	case reflect.Array:
		s.saveElements(v)
	case reflect.Interface:
		if !v.IsNil() {
			s.save(guardianCopy(v.Elem()))
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if !v.IsNil() {
			s.follow(v)
		}
	case reflect.Func:
		if !v.IsNil() && guardianCaptures(v) {
			s.room = -1
		}
	case reflect.Chan, reflect.UnsafePointer:
		if !v.IsNil() {
			s.room = -1
		}
	}
}

func (s *guardianState) saveElements(v reflect.Value) {
	for i := 0; i < v.Len() && v.Type().Elem().Kind() > reflect.Complex128; i++ {
		s.save(v.Index(i))
	}
}

func (s *guardianState) follow(v reflect.Value) {
	object := guardianObject{address: v.UnsafePointer(), kind: v.Type()}
	if v.Kind() == reflect.Slice {
		object.size = v.Cap()
	}
	if s.seen[object] {
		return
	}
	s.seen[object] = true
	// The reference is copied, since the variable that holds it may come to hold another.
	switch v = guardianCopy(v); v.Kind() {
	case reflect.Pointer:
		s.savePointee(v)
	case reflect.Slice:
		if v = v.Slice(0, v.Cap()); s.fits(v.Len() * int(v.Type().Elem().Size())) {
			saved := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
			s.blocks = append(s.blocks, guardianBlock{v, saved, reflect.Copy(saved, v) * int(v.Type().Elem().Size()), s.inSystem})
			s.saveElements(saved)
		}
	default:
		m := guardianMap{live: v, inSystem: s.inSystem}
		for entries := v.MapRange(); s.room >= 0 && entries.Next(); s.room -= guardianUnitsOfEntry {
			key, value := guardianCopy(entries.Key()), guardianCopy(entries.Value())
			m.keys, m.values = append(m.keys, key), append(m.values, value)
			s.save(key)
			s.save(value)
		}
		s.maps = append(s.maps, m)
	}
}

func (s *guardianState) savePointee(v reflect.Value) {
	kind := v.Type().Elem()
	switch kind.PkgPath() + "." + kind.Name() {
	case "reflect.rtype", "internal/abi.Type", "time.Location", "strings.Replacer":
		return // What these fill in as they are used changes no result.
	}
	if !s.fits(int(kind.Size())) {
		return
	}
	above := s.inSystem
	switch kind.PkgPath() {
	case "os", "internal/poll", "net", "syscall", "runtime", "time":
		s.inSystem = s.inSystem || kind.Kind() == reflect.Struct && kind.Name() != "Time"
	}
	saved := guardianCopy(v.Elem())
	s.blocks = append(s.blocks, guardianBlock{v, saved.Addr(), int(kind.Size()), s.inSystem})
	s.save(saved)
	s.inSystem = above
}

func (s *guardianState) fits(size int) bool {
	s.room -= 1 + size/guardianBytesPerUnit
	return s.room >= 0
}

// guardianCaptures reports whether a function holds variables. One that holds none is not allocated, and so lies in
// the executable, between its code and its variables.
func guardianCaptures(function reflect.Value) bool {
	closure := *(*uintptr)(function.Addr().UnsafePointer())
	return closure < reflect.ValueOf(guardianIsAlone).Pointer() || closure > uintptr(unsafe.Pointer(&guardian))
}
