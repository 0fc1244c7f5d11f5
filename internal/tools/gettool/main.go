// Command gettool prints the path of the first of the named tools that it can get, such as terraform=1.15.5.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/tfprov/tfprov/internal/testenv"
)

func main() {
	for _, name := range os.Args[1:] {
		path, err := testenv.Tool(name).Get(context.Background())
		if err == nil {
			fmt.Println(path)
			return
		}
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(1)
}
