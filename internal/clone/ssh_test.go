//go:build unix

package clone

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/tfprov/tfprov/internal/testenv"
)

// The alias, port, user and key all come from the user's ssh config, of which go-git would read almost nothing.
func TestSSH(t *testing.T) {
	w := newWorld(t)
	_, key, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(key)
	config := &ssh.ServerConfig{PublicKeyCallback: func(c ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if c.User() != "deploy" || !bytes.Equal(offered.Marshal(), signer.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(signer)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testenv.Must(err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serveSSH(conn, config, w.server.Root)
		}
	}()
	private, _ := ssh.MarshalPrivateKey(key, "")
	testenv.Must(os.WriteFile(filepath.Join(w.home, "key"), pem.EncodeToMemory(private), 0o600))
	testenv.Files{
		"known":      "test " + string(ssh.MarshalAuthorizedKey(signer.PublicKey())),
		"config":     fmt.Sprintf("Host work\nHostName 127.0.0.1\nPort %d\nUser deploy\nHostKeyAlias test\nBatchMode yes\nIdentityFile %s/key\nUserKnownHostsFile %[2]s/known\n", listener.Addr().(*net.TCPAddr).Port, w.home),
		".gitconfig": fmt.Sprintf("[core]\nsshCommand = ssh -F %s/config\n", w.home),
	}.WriteTo(w.home)
	w.repo.Aside("refs/pull/1/head", "main", "Request", testenv.Files{"which": "request"})
	w.expect("work:o/r#1", "request")
	w.expect("ssh://work/o/r", "first")
	w.expect("stranger@work:o/r", "Permission denied")
}

func serveSSH(conn net.Conn, config *ssh.ServerConfig, root string) {
	_, channels, global, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(global)
	for opening := range channels {
		channel, requests, _ := opening.Accept()
		for request := range requests {
			if _ = request.Reply(true, nil); request.Type != "exec" {
				continue
			}
			cmd := exec.Command("git", "upload-pack", filepath.Join(root, strings.Split(string(request.Payload), "'")[1]))
			stdin, _ := cmd.StdinPipe()
			go func() { _, _ = io.Copy(stdin, channel); stdin.Close() }()
			cmd.Stdout = channel
			_ = cmd.Run()
			_, _ = channel.SendRequest("exit-status", false, []byte{0, 0, 0, byte(cmd.ProcessState.ExitCode())})
			channel.Close()
		}
	}
}
