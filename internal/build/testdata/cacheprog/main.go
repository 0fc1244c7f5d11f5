// Command cacheprog is the least GOCACHEPROG that works. It keeps its entries in $SHARED.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

type message struct {
	ID                 int64
	Command            string   `json:",omitempty"`
	KnownCommands      []string `json:",omitempty"`
	ActionID, OutputID []byte
	BodySize, Size     int64
	Miss               bool
	DiskPath           string
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	out.Encode(message{KnownCommands: []string{"get", "put", "close"}})
	for {
		var request, reply message
		if in.Decode(&request) != nil {
			return
		}
		entry := filepath.Join(os.Getenv("SHARED"), fmt.Sprintf("%x", request.ActionID))
		switch request.Command {
		case "get":
			stored, _ := os.ReadFile(entry)
			reply.Miss = json.Unmarshal(stored, &reply) != nil
		case "put":
			var body []byte
			if request.BodySize > 0 {
				in.Decode(&body)
			}
			reply = message{OutputID: request.OutputID, Size: request.BodySize, DiskPath: entry + ".body"}
			stored, _ := json.Marshal(reply)
			os.WriteFile(reply.DiskPath, body, 0o644)
			os.WriteFile(entry, stored, 0o644)
		}
		reply.ID = request.ID
		out.Encode(reply)
	}
}
