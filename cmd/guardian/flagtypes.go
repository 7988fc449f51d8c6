package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/guardian/guardian/mutate"
)

// secondsFlag is a duration that also takes a bare number of seconds, as guardian.yaml does.
type secondsFlag time.Duration

func (s *secondsFlag) Type() string { return "DURATION" }

func (s *secondsFlag) String() string {
	if *s == 0 {
		return ""
	}
	return time.Duration(*s).String()
}

func (s *secondsFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return errors.New("write a time above 0, such as 30s or 5m")
	}
	*s = secondsFlag(d)
	return nil
}

type shardFlag mutate.Shard

func (s *shardFlag) Type() string { return "K/N" }

func (s *shardFlag) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

func (s *shardFlag) Set(text string) error {
	k, n, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(k)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("write K/N with K from 1 to N, such as 2/4")
	}
	s.Index, s.Count = index, count
	return nil
}
