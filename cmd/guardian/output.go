package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/guardian/guardian/report"
)

// outputFlags say how and where a command writes its report.
type outputFlags struct {
	format  string
	json    bool
	outputs []string

	stdout report.Format
	files  []outputFile
}

type outputFile struct {
	format report.Format
	path   string
}

func (o *outputFlags) register(cmd *cobra.Command) {
	var names []string
	for _, format := range report.Formats() {
		names = append(names, string(format))
	}
	cmd.Flags().StringVar(&o.format, "format", string(report.Text), "`FORMAT` of standard output: "+strings.Join(names, ", "))
	cmd.Flags().BoolVar(&o.json, "json", false, "short for --format json")
	cmd.Flags().StringArrayVar(&o.outputs, "output", nil, "also write `FORMAT=FILE` (repeatable)")
	completeWith(cmd, "format", names...)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return o.parse(cmd) }
}

func completeWith(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}

// parse runs before the work does, so that a typing mistake does not cost a whole run.
func (o *outputFlags) parse(cmd *cobra.Command) (err error) {
	if o.json {
		if cmd.Flags().Changed("format") && o.format != string(report.JSON) {
			return fmt.Errorf("--json and --format %s disagree; for both, pass --json --output %[1]s=FILE", o.format)
		}
		o.format = string(report.JSON)
	}
	if o.stdout, err = report.ParseFormat(o.format); err != nil {
		return fmt.Errorf("--format: %w", err)
	}
	for _, output := range o.outputs {
		name, path, _ := strings.Cut(output, "=")
		switch {
		case path == "":
			return fmt.Errorf("--output %q names no file; write FORMAT=FILE, as in json=report.json", output)
		case path == "-":
			return fmt.Errorf("--output %q names no file; for standard output, pass --format %s", output, name)
		case slices.ContainsFunc(o.files, func(f outputFile) bool { return filepath.Clean(f.path) == filepath.Clean(path) }):
			return fmt.Errorf("--output names %s twice; give each format its own file", path)
		}
		format, err := report.ParseFormat(name)
		if err != nil {
			return fmt.Errorf("--output: %w", err)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("--output: %w; choose a folder that you can write to", err)
		}
		o.files = append(o.files, outputFile{format, path})
	}
	return nil
}

// write tries every destination, so that one that fails loses none of the others. Standard output
// comes last, because a closed pipe ends the process.
func (o *outputFlags) write(cmd *cobra.Command, reports ...report.Report) error {
	var failures []error
	for _, file := range o.files {
		var content bytes.Buffer
		if err := report.Render(&content, file.format, report.Style{}, reports...); err != nil {
			failures = append(failures, err)
		} else if err := os.WriteFile(file.path, content.Bytes(), 0o666); err != nil {
			failures = append(failures, fmt.Errorf("--output: %w; choose a file that you can write to", err))
		}
	}
	failures = append(failures, report.Render(cmd.OutOrStdout(), o.stdout, report.Style{Color: wantsColor(os.Stdout)}, reports...))
	return errors.Join(failures...)
}

// conclude writes the reports, oldest first, and returns the exit status of the newest commit's.
func (o *outputFlags) conclude(cmd *cobra.Command, reports ...report.Report) error {
	if err := o.write(cmd, reports...); err != nil {
		return err
	}
	var status error
	for _, r := range reports {
		switch {
		case r.Commit != reports[len(reports)-1].Commit:
		case r.Incomplete != "" && o.stdout == report.Text && isTerminal(os.Stdout):
			return exitCannotJudge // The reason is on the screen already.
		case r.Incomplete != "":
			return errors.New(r.Incomplete)
		case !r.OK:
			status = exitFindings
		}
	}
	return status
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func wantsColor(f *os.File) bool { return isTerminal(f) && os.Getenv("NO_COLOR") == "" }
