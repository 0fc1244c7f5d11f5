//go:build unix

package platform

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

func forward(p *os.Process, sig os.Signal, wholeGroup bool) {
	pid := p.Pid
	if wholeGroup {
		pid = -pid
	}
	if number, ok := sig.(syscall.Signal); ok {
		_ = syscall.Kill(pid, number) // it may have ended by now
	}
}

func terminal() (attached, foreground bool) {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false, false
	}
	defer tty.Close()
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return true, err == nil && group == syscall.Getpgrp()
}

// Writable reports whether the user may create files in dir.
func Writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
