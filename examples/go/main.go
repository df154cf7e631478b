// Shop is the recommending part of a shop's backend: one process and one file.
//
//	POST   /events                  [{"user": "ann", "item": "tent", "type": "purchase"}]
//	PUT    /products/{id}           {"title": "Tent", "category": "camping", "price": 80, "in_stock": true}
//	DELETE /products/{id}
//	GET    /products/{id}/similar   ?count=10&category=camping
//	GET    /recommendations         ?user=ann&session=s1&count=10&category=camping
//
// It trusts its callers, the shop's other services, so it listens on loopback.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"recsys.invalid/recsys"
)

type config struct {
	path         string
	model        string
	retrainEvery time.Duration
}

func main() {
	var c config
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	flag.StringVar(&c.path, "db", "shop.db", "the engine's file")
	flag.StringVar(&c.model, "model", "auto", "the model to train")
	flag.DurationVar(&c.retrainEvery, "retrain", 10*time.Minute, "how often to train, if events have arrived")
	flag.Parse()

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on %s", listener.Addr())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, listener, c); err != nil {
		log.Fatal(err)
	}
}

// run serves until ctx ends. It then cancels training, finishes the requests under way, and closes the engine.
func run(ctx context.Context, listener net.Listener, c config) error {
	engine, err := recsys.Open(c.path, nil)
	if err != nil {
		return err
	}
	defer engine.Close()
	// An event may name any item, but only products are recommended.
	if err := engine.Configure(recsys.Object{"catalogue": "put"}); err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	trained := make(chan struct{})
	go func() {
		defer close(trained)
		keepTrained(ctx, engine, c)
	}()
	defer func() {
		cancel()
		<-trained
	}()

	const patience = 10 * time.Second
	server := &http.Server{Handler: routes(engine), ReadTimeout: patience, WriteTimeout: 2 * patience}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		grace, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		return server.Shutdown(grace)
	}
}

// keepTrained trains whenever the model has not seen every event. Queries are answered throughout, also before the
// first model, and switch to each new one by themselves.
func keepTrained(ctx context.Context, engine *recsys.Engine, c config) {
	for {
		if err := trainIfStale(ctx, engine, c.model); err != nil && !errors.Is(err, recsys.ErrCancelled) {
			log.Printf("not trained: %v", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.retrainEvery):
		}
	}
}

func trainIfStale(ctx context.Context, engine *recsys.Engine, model string) error {
	now, err := engine.Describe()
	if err != nil || now.Events == now.Slots["default"].Events {
		return err
	}
	report, err := engine.Train(ctx, &recsys.TrainOptions{Model: model})
	if err == nil {
		log.Printf("version %d is %s, on %d events", report.Version, report.Model, report.Events)
	}
	return err
}
