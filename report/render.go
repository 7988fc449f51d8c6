package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// Format names a rendering.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
	Markdown Format = "markdown"
	JUnit    Format = "junit"
	Stryker  Format = "stryker"
	HTML     Format = "html"
)

// Style holds the choices of a rendering that depend on where it goes.
type Style struct {
	// Color lets the text format use terminal colours.
	Color bool
}

// writer writes one format. Exactly one of its functions is set.
type writer struct {
	format Format
	// each writes a report that others may follow.
	each func(io.Writer, Report, Style) error
	// only writes a document that holds one report.
	only func(io.Writer, Report) error
	// all writes a document that holds one report or more.
	all func(io.Writer, []Report) error
}

func writers() []writer {
	return []writer{
		{format: Text, each: writeText},
		{format: JSON, only: writeJSON},
		{format: SARIF, only: writeSARIF},
		{format: GitHub, only: writeGitHub},
		{format: Markdown, only: writeMarkdown},
		{format: JUnit, only: writeJUnit},
		{format: Stryker, only: writeStryker},
		{format: HTML, all: writeHTML},
	}
}

// Formats lists the formats.
func Formats() []Format {
	var formats []Format
	for _, r := range writers() {
		formats = append(formats, r.format)
	}
	return formats
}

// ParseFormat returns the format of that name.
func ParseFormat(name string) (Format, error) {
	r, err := writerFor(Format(name))
	return r.format, err
}

func writerFor(format Format) (writer, error) {
	var names []string
	for _, r := range writers() {
		if r.format == format {
			return r, nil
		}
		names = append(names, string(r.format))
	}
	return writer{}, fmt.Errorf("unknown format %q; choose from %s", format, strings.Join(names, ", "))
}

// Render writes settled reports, oldest first. Only text and HTML take more than one.
func Render(w io.Writer, format Format, style Style, reports ...Report) error {
	r, err := writerFor(format)
	if err != nil {
		return err
	}
	if len(reports) == 0 {
		return errors.New("there is no report to render")
	}
	if r.all != nil {
		return r.all(w, reports)
	}
	if r.only != nil {
		if len(reports) != 1 {
			return fmt.Errorf("the %s format holds one run, and these are %d; pass one report, or the shards of one run, or choose html", format, len(reports))
		}
		return r.only(w, reports[0])
	}
	for _, one := range reports {
		if err := r.each(w, one, style); err != nil {
			return err
		}
	}
	return nil
}
