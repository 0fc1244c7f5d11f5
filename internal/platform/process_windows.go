package platform

import (
	"os"
	"os/exec"
	"strconv"
)

// The console sends Ctrl-C to every attached process, so there are no groups to make and nothing to forward.

func ownGroup(*exec.Cmd) {}

func forward(*os.Process, os.Signal, bool) {}

func terminal() (attached, foreground bool) { return true, true }

func killGroup(p *os.Process) error {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run() // Kill reports the outcome
	return p.Kill()
}

// Writable reports whether the user may create files in dir.
func Writable(dir string) bool {
	probe, err := os.CreateTemp(dir, ".tfprov-")
	return err == nil && probe.Close() == nil && os.Remove(probe.Name()) == nil
}
