package platform

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// AvailableMemory is what a build may use, or 0 if that is unknown.
func AvailableMemory() Bytes {
	var status struct { // MEMORYSTATUSEX
		length, _    uint32
		_, available uint64
		_            [5]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status)))
	return Bytes(status.available)
}
