// The jobs of jobs.py. "crowd" is "lock" among 10,000 goroutines that wait for nothing.
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"
)

const length = 1500 * time.Millisecond

var end = time.Now().Add(length)
var sink int
var guard sync.Mutex

//go:noinline
func heavy() {
	for n := 0; n < 600000; n++ {
		sink = (sink*31 + n) % 1000003
	}
}

//go:noinline
func light() {
	for n := 0; n < 200000; n++ {
		sink = (sink*31 + n) % 1000003
	}
}

func hot() {
	var spent time.Duration
	for start := time.Now(); start.Before(end); start = time.Now() {
		heavy()
		spent += time.Since(start)
		light()
	}
	fmt.Println(spent.Seconds() / length.Seconds())
}

func update(done chan bool) {
	for time.Now().Before(end) {
		guard.Lock()
		light()
		guard.Unlock()
	}
	done <- true
}

func lock() {
	done := make(chan bool)
	for n := 0; n < 4; n++ {
		go update(done)
	}
	for n := 0; n < 4; n++ {
		<-done
	}
}

func crowd() {
	for n := 0; n < 10000; n++ {
		go func() { select {} }()
	}
	lock()
}

func fetchPrice() {
	for time.Now().Before(end) {
		reply, err := http.Get(os.Args[2])
		if err != nil {
			panic(err)
		}
		io.Copy(io.Discard, reply.Body)
		reply.Body.Close()
	}
}

func pause() {
	for time.Now().Before(end) {
		time.Sleep(20 * time.Millisecond)
	}
}

type node struct{ left, right *node }

//go:noinline
func build(depth int) *node {
	if depth == 0 {
		return nil
	}
	return &node{build(depth - 1), build(depth - 1)}
}

func garbage() {
	kept := build(20)
	for time.Now().Before(end) {
		kept.left.left.left.left = build(16)
	}
}

func main() {
	map[string]func(){"hot": hot, "lock": lock, "crowd": crowd, "downstream": fetchPrice, "sleep": pause, "garbage": garbage}[os.Args[1]]()
}
