// Package diag describes what went wrong and what is going on. It prints nothing.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// Problem is an error or a warning with its evidence and the next step.
type Problem struct {
	Summary  string
	Evidence []string
	Remedy   string
	usage    bool
	cause    error
}

// Errorf starts a Problem. It wraps errors as fmt.Errorf does.
func Errorf(format string, args ...any) *Problem {
	err := fmt.Errorf(format, args...)
	return &Problem{Summary: err.Error(), cause: err}
}

// Usagef starts a Problem that lies in the command line itself.
func Usagef(format string, args ...any) *Problem {
	p := Errorf(format, args...)
	p.usage = true
	return p
}

// Because adds evidence. Empty strings are dropped.
func (p *Problem) Because(evidence ...string) *Problem {
	for _, e := range evidence {
		if e = strings.TrimRight(e, "\r\n "); e != "" {
			p.Evidence = append(p.Evidence, e)
		}
	}
	return p
}

// Next sets the step that the user should take.
func (p *Problem) Next(format string, args ...any) *Problem {
	p.Remedy = fmt.Sprintf(format, args...)
	return p
}

func (p *Problem) Error() string {
	lines := append([]string{p.Summary}, p.Evidence...)
	if p.Remedy != "" {
		lines = append(lines, p.Remedy)
	}
	return strings.Join(lines, "\n")
}

func (p *Problem) Unwrap() error { return p.cause }

// IsUsage reports whether err lies in the command line.
func IsUsage(err error) bool {
	var p *Problem
	return errors.As(err, &p) && p.usage
}
