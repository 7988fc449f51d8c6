package state

import (
	"slices"
	"time"
)

// Session is what the guard remembers of one conversation in one work tree.
type Session struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	// StartSeen says that the host told of the session's start, so it is likely to tell of each turn's end.
	StartSeen bool `json:"start_seen,omitempty"`
	// Turns lists the host's ids of the latest prompts.
	Turns []string `json:"turns,omitempty"`
	// Visited lists the other work trees whose stores know this session too.
	Visited []Place `json:"visited,omitempty"`
	// Settings holds, as JSON, what the host's settings files said of Guardian when last accepted.
	Settings Blob `json:"settings,omitempty"`
	// Told lists the notices that the person gets only once.
	Told []string `json:"told,omitempty"`

	// Written lists the protected files that the agent changed since the person's last prompt.
	Written []Written `json:"written,omitempty"`
	// TurnStart holds, as JSON, the Tree from before the agent's changes of this turn.
	TurnStart Blob `json:"turn_start,omitempty"`
	// Provisional lists the tests whose change passed until the end of the turn, when it is judged whole.
	Provisional []Damage `json:"provisional,omitempty"`
	// SetAside holds those that had left with a stash or a branch by then, and may come back with it.
	SetAside []Damage `json:"set_aside,omitempty"`
	// Refused says that a call was refused in this turn.
	Refused bool  `json:"refused,omitempty"`
	Task    *Task `json:"task,omitempty"`
	// LetThrough holds, as JSON, the findings that the latest task covered.
	LetThrough Blob `json:"let_through,omitempty"`
	// Untested has one path for each edit of a file that no test matches.
	Untested []string `json:"untested,omitempty"`
	Watches  []Watch  `json:"watches,omitempty"`
	Damage   []Damage `json:"damage,omitempty"`
	// Shelved is damage that left with a stash or a branch, and may come back with it.
	Shelved []Damage `json:"shelved,omitempty"`
	Claims  []Claim  `json:"claims,omitempty"`
	// SlowGit says that git ran out of time in this turn.
	SlowGit bool   `json:"slow_git,omitempty"`
	Gate    Gate   `json:"gate,omitzero"`
	Person  Person `json:"person,omitzero"`
}

// Place is a work tree. GitDir is empty outside git.
type Place struct {
	Root   string `json:"root"`
	GitDir string `json:"git_dir,omitempty"`
}

// Written is a file before the agent's first change in this turn, and after its latest.
type Written struct {
	Path   string `json:"path"`
	Base   Blob   `json:"base,omitempty"`
	Latest Blob   `json:"latest,omitempty"`
	// Committed names its content in HEAD, if that was known at the first change. It is not kept.
	Committed Blob `json:"committed,omitempty"`
}

// Checkpoint records a work tree's files at one moment.
type Checkpoint struct {
	// Commit is HEAD, and holds every file that Files does not name. It is empty where there is none.
	Commit string          `json:"commit,omitempty"`
	Files  map[string]Blob `json:"files,omitempty"`
	// Pending lists the commits of the latest stash, and of a merge, rebase or cherry-pick under way.
	Pending []string `json:"pending,omitempty"`
}

// Tree is a Checkpoint that holds the content of its files. Nil is a missing file.
type Tree struct {
	Commit string            `json:"commit,omitempty"`
	Files  map[string][]byte `json:"files,omitempty"`
}

// Watch is a command whose effects have yet to be audited.
type Watch struct {
	// Call is the call's id, or its digest where the host has none.
	Call    string     `json:"call"`
	Command string     `json:"command"`
	Before  Checkpoint `json:"before"`
	// Background says that the command may outlast its call, and Allowed that the person agreed to it.
	Background bool `json:"background,omitempty"`
	Allowed    bool `json:"allowed,omitempty"`
	// Ran says that the host has reported its result. One that the person was asked about may never run.
	Ran bool `json:"ran,omitempty"`
	// Overdue says that it has run and is not audited yet. If that lasts, the end of the turn audits it.
	Overdue bool `json:"owed,omitempty"`
	// Since is when it began, if git was too slow to list the uncommitted files, and Before has only HEAD.
	Since time.Time `json:"since,omitzero"`
}

// Claim is a trailer that a command committed without the person's approval.
type Claim struct {
	Line    string `json:"line"`
	Command string `json:"command"`
	// Base was HEAD before that command.
	Base string `json:"base,omitempty"`
}

// Damage is a file that a command weakened, or whose change is provisional.
type Damage struct {
	Path   string `json:"path"`
	Before Blob   `json:"before,omitempty"`
	// After names the weakened text, which is not kept.
	After   Blob   `json:"after,omitempty"`
	Command string `json:"command"`
	// Restore is the shell command that undoes it, if there is one.
	Restore string `json:"restore"`
}

// Gate is the stop gate's memory.
type Gate struct {
	// Green holds the Checkpoint, as JSON, of the session's start or last passing run.
	Green Blob `json:"green,omitempty"`
	// Excused holds the Checkpoint with which the agent was last let go although the tests did not pass.
	Excused Blob `json:"excused,omitempty"`
	// Asked names the Checkpoint with which the agent last stopped, with failing tests, to ask about a refusal.
	Asked Blob `json:"asked,omitempty"`
	// Known lists the failures that the gate gave up on.
	Known []string `json:"known,omitempty"`
	// Attempts and Reminders count this turn's refused stops: for failing tests, and for damage.
	Attempts  int `json:"attempts,omitempty"`
	Reminders int `json:"reminders,omitempty"`
}

const (
	maxTurns   = 8
	maxTold    = 8
	maxVisited = 32
	maxWatches = 64
	maxFiles   = 1000
)

// EnterTurn reports whether the prompt with this id is new to the session.
func (s *Session) EnterTurn(id string) bool {
	if id == "" || slices.Contains(s.Turns, id) {
		return false
	}
	s.Turns = append(s.Turns, id)
	return true
}

// ForgetTurn drops what lasts only until the person's next prompt.
func (s *Session) ForgetTurn() {
	s.Written, s.SlowGit, s.Refused = nil, false, false
	s.Gate.Attempts, s.Gate.Reminders = 0, 0
}

// WrittenTo returns nil for a file that the agent has not changed in this turn.
func (s *Session) WrittenTo(path string) *Written {
	return find(s.Written, func(w Written) bool { return w.Path == path })
}

// DamageTo returns nil for a file that no command has weakened.
func (s *Session) DamageTo(path string) *Damage { return find(s.Damage, isOf(path)) }

// ForgetDamage is for a file that the person has allowed to stay as it is.
func (s *Session) ForgetDamage(path string) {
	s.Damage = slices.DeleteFunc(s.Damage, isOf(path))
}

// ProvisionalFor returns nil for a file that has no provisional change.
func (s *Session) ProvisionalFor(path string) *Damage { return find(s.Provisional, isOf(path)) }

// ForgetProvisional is for a change that stands, or that the person has allowed.
func (s *Session) ForgetProvisional(path string) {
	s.Provisional = slices.DeleteFunc(s.Provisional, isOf(path))
}

func isOf(path string) func(Damage) bool { return func(d Damage) bool { return d.Path == path } }

func (s *Session) prune() {
	s.Turns = newest(s.Turns, maxTurns)
	s.Told = newest(s.Told, maxTold)
	s.Visited = newest(s.Visited, maxVisited)
	s.Watches = newest(s.Watches, maxWatches)
	s.Claims = newest(s.Claims, maxWatches)
	s.Written = newest(s.Written, maxFiles)
	s.Untested = newest(s.Untested, maxFiles)
	s.Damage = newest(s.Damage, maxFiles)
	s.Provisional = newest(s.Provisional, maxFiles)
	s.SetAside = newest(s.SetAside, maxFiles)
	s.Shelved = newest(s.Shelved, maxFiles)
	s.Gate.Known = newest(s.Gate.Known, maxFiles)
}

func (s *Session) listBlobs(use func(...Blob)) {
	use(s.Person.Files, s.Settings, s.TurnStart, s.LetThrough, s.Gate.Green, s.Gate.Excused)
	for _, written := range s.Written {
		use(written.Base, written.Latest)
	}
	for _, damage := range slices.Concat(s.Damage, s.Shelved, s.Provisional, s.SetAside) {
		use(damage.Before)
	}
	for _, watch := range s.Watches {
		for _, blob := range watch.Before.Files {
			use(blob)
		}
	}
}
