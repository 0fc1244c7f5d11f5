package platform

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// Bytes is an amount of memory or disk.
type Bytes int64

// Units of Bytes.
const (
	MiB Bytes = 1 << 20
	GiB Bytes = 1 << 30
)

func (b Bytes) String() string {
	if b >= GiB {
		return strconv.FormatFloat(float64(b)/float64(GiB), 'f', 1, 64) + " GiB"
	}
	return strconv.FormatFloat(float64(b)/float64(MiB), 'f', 1, 64) + " MiB"
}

// linuxMemory is the least of the kernel's free memory and the room left in each enclosing cgroup.
func linuxMemory(root fs.FS) Bytes {
	available := number(root, "proc/meminfo", "MemAvailable:") * 1024
	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) != 3 || fields[1] != "" && fields[1] != "memory" {
			continue
		}
		// Only anonymous memory counts as used: the kernel gives up its file cache on demand.
		mount, limitFile, usedKey := "sys/fs/cgroup", "memory.max", "anon"
		if fields[1] == "memory" {
			mount, limitFile, usedKey = "sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss"
		}
		for dir := path.Join(mount, fields[2]); strings.HasPrefix(dir, mount); dir = path.Dir(dir) {
			if limit := number(root, path.Join(dir, limitFile), ""); limit > 0 {
				available = min(available, max(limit-number(root, path.Join(dir, "memory.stat"), usedKey+" "), MiB))
			}
		}
	}
	return available
}

// number reads the figure after prefix in a kernel file, or 0.
func number(root fs.FS, file, prefix string) Bytes {
	data, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(data)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			figure, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, _ := strconv.ParseInt(figure, 10, 64)
			return Bytes(n)
		}
	}
	return 0
}
