package state

// State is everything in a store but its log and its blobs.
type State struct {
	Version int `json:"version"`
	// Refusal is the latest one, until the person allows or dismisses it.
	Refusal *Refusal `json:"refusal,omitempty"`
	// Approvals lists the contents that the person allowed, oldest first.
	Approvals []Approval `json:"approvals,omitempty"`
}

const maxApprovals = 500

// prune keeps the state bounded by dropping what is oldest.
func (s *State) prune() {
	s.Approvals = newest(s.Approvals, maxApprovals)
}

func newest[T any](list []T, limit int) []T {
	return list[max(0, len(list)-limit):]
}

func (s *State) usedBlobs() map[Blob]bool {
	used := map[Blob]bool{}
	if s.Refusal != nil {
		for _, file := range s.Refusal.Files {
			used[file.Before], used[file.After] = true, true
		}
	}
	return used
}
