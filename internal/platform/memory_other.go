//go:build !darwin && !windows

package platform

import "os"

// AvailableMemory is what a build may use, or 0 if that is unknown.
func AvailableMemory() Bytes { return linuxMemory(os.DirFS("/")) }
