package platform

import (
	"testing"
	"testing/fstest"
)

func TestLinuxMemory(t *testing.T) {
	for want, files := range map[Bytes]map[string]string{
		8 * GiB:   {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		768 * MiB: {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "1073741824\n", "sys/fs/cgroup/a/memory.stat": "anon 268435456\nfile 800000000\n"},
		2 * GiB:   {"proc/self/cgroup": "3:cpu:/\n4:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "2147483648\n"},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  1 kB\nMemAvailable:    8388608 kB\n")}}
		for name, content := range files {
			root[name] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := linuxMemory(root); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
