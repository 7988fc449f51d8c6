package state

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/report"
)

// Approval is one content of one file that the person allowed.
type Approval struct {
	Path string `json:"path"`
	Sum  string `json:"sum"`
}

// DueTrailer is an allowed file that the person has yet to approve for CI.
type DueTrailer struct {
	Time   time.Time `json:"time"`
	Path   string    `json:"path"`
	Reason string    `json:"reason"`
	// Content is the latest that they allowed, or that followed from it with no check lost.
	Content Blob `json:"content,omitempty"`
}

// approvalOf ignores line ends and encoding, which hosts and git convert at will.
func approvalOf(path string, content []byte) Approval {
	if content == nil {
		return Approval{path, "deleted"}
	}
	sum := sha256.Sum256(textfile.Decode(content))
	return Approval{path, hex.EncodeToString(sum[:])}
}

// Allowed reports whether the person allowed the file at path, from the root, to
// have this content. Nil content asks about its deletion.
func (s *State) Allowed(path string, content []byte) bool {
	concerned := slices.ContainsFunc(s.Approvals, func(a Approval) bool { return a.Path == path })
	return concerned && slices.Contains(s.Approvals, approvalOf(path, content))
}

// Approve remembers that the person allowed this content.
func (s *State) Approve(path string, content []byte) {
	if !s.Allowed(path, content) {
		s.Approvals = append(s.Approvals, approvalOf(path, content))
	}
}

// Revoke undoes Approve. A file of which nothing else is allowed is due no trailer.
func (s *State) Revoke(path string, content []byte) {
	withdrawn := approvalOf(path, content)
	s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return a == withdrawn })
	if !slices.ContainsFunc(s.Approvals, func(a Approval) bool { return a.Path == path }) {
		s.Due = slices.DeleteFunc(s.Due, func(d DueTrailer) bool { return d.Path == path })
	}
}

// DueFor returns nil for a file that is due no trailer.
func (s *State) DueFor(path string) *DueTrailer {
	return find(s.Due, func(d DueTrailer) bool { return d.Path == path })
}

// ApproveChange is Approve for a content with findings, which CI will raise too. Without any, it is just Approve.
func (tx *Tx) ApproveChange(path string, content []byte, findings []report.Finding) {
	if tx.Approve(path, content); len(findings) > 0 {
		tx.Due = slices.DeleteFunc(tx.Due, func(d DueTrailer) bool { return d.Path == path })
		tx.Due = append(tx.Due, DueTrailer{time.Now().UTC(), path, findings[0].Message, tx.Keep(content)})
	}
}

// CarryApproval follows a harmless change of an allowed file whose trailer is still due.
func (tx *Tx) CarryApproval(path string, before, after []byte) {
	if due := tx.DueFor(path); due != nil && tx.Allowed(path, before) {
		tx.Approve(path, after)
		due.Content = tx.Keep(after)
	}
}
