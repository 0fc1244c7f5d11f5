package platform

import "golang.org/x/sys/unix"

// AvailableMemory is what a build may use, or 0 if that is unknown.
// macOS compresses and swaps rather than kill, so half of what is fitted is safe.
func AvailableMemory() Bytes {
	total, _ := unix.SysctlUint64("hw.memsize")
	return Bytes(total / 2)
}
