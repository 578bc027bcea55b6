package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"regexp"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/ramjet-io/ramjet/bench/internal/report"
)

// Vitals are what must level off in a controller that runs for months.
type vitals struct{ memory, goroutines, processes float64 }

func measureSoak(ctx context.Context, b *bench, size int) ([]report.Row, error) {
	s, err := b.widgetSource(ctx)
	if err != nil {
		return nil, err
	}
	c, err := b.withPool(ctx, s, 2*accounts)() // With room to spare, so that a leaked plugin shows.
	if err != nil {
		return nil, err
	}
	w := widgets(max(size-accounts, 0), accounts)
	w.poll = b.soak / 40
	samples, err := withRig(ctx, c, w, func(ctx context.Context, r *rig) ([]vitals, error) { return r.soak(ctx, b.soak) })
	if err != nil {
		return nil, err
	}
	var rows []report.Row
	quarter := len(samples) / 4
	for i, name := range []string{"second", "third", "last"} { // The first is the warm-up.
		title := fmt.Sprintf("Soak of %d resources for %.3g minutes, %s quarter", w.size+accounts, b.soak.Minutes(), name)
		c := comparison[vitals]{title, nil, samples[(i+1)*quarter:][:quarter], &rows}
		c.add("memory", "MiB", func(v vitals) float64 { return v.memory })
		c.add("goroutines", "", func(v vitals) float64 { return v.goroutines })
		c.add("processes", "", func(v vitals) float64 { return v.processes })
	}
	return rows, nil
}

// soak has the controller poll while credentials rotate and resources come and go.
func (r *rig) soak(ctx context.Context, length time.Duration) ([]vitals, error) {
	const rounds = 4 * accounts // Each quarter rotates every config once.
	if err := r.start(r.poll); err != nil {
		return nil, err
	}
	if err := inParallel(r.configs+r.size, func(i int) error { return r.apply(ctx, i) }); err != nil {
		return nil, err
	}
	if err := r.awaitReady(ctx, r.size); err != nil {
		return nil, err
	}
	var samples []vitals
	start := time.Now()
	for round := range rounds {
		if err := r.churn(ctx, round); err != nil {
			return nil, err
		}
		if err := sleep(ctx, time.Until(start.Add(length*time.Duration(round+1)/rounds))); err != nil {
			return nil, err
		}
		now, err := r.vitals(ctx)
		if err != nil {
			return nil, err
		}
		log.Printf("soak, round %d of %d: %+.4v", round+1, rounds, now)
		samples = append(samples, now)
	}
	return samples, nil
}

// churn rotates one config's credentials, and has a resource with a new name live and die under it.
func (r *rig) churn(ctx context.Context, round int) error {
	n := r.configs + r.size + round
	secret, err := r.credentials(configName(n%r.configs), "rotation-"+strconv.Itoa(round))
	if err != nil {
		return err
	}
	if err := errors.Join(r.cluster.Client.Update(ctx, secret), r.apply(ctx, n)); err != nil {
		return err
	}
	if err := r.awaitReady(ctx, r.size+1); err != nil {
		return err
	}
	if err := r.managed.Delete(ctx, resourceName(n), metav1.DeleteOptions{}); err != nil {
		return err
	}
	return r.awaitRemaining(ctx, r.size)
}

var goroutinesMetric = regexp.MustCompile(`(?m)^go_goroutines (\S+)$`)

func (r *rig) vitals(ctx context.Context) (vitals, error) {
	usage, err := r.process.Usage()
	if err != nil {
		return vitals{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+r.metrics.String()+"/metrics", nil)
	if err != nil {
		return vitals{}, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return vitals{}, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	match := goroutinesMetric.FindSubmatch(metrics)
	if err != nil || match == nil {
		return vitals{}, errors.Join(errors.New("the controller's metrics lack go_goroutines"), err)
	}
	goroutines, err := strconv.ParseFloat(string(match[1]), 64)
	return vitals{float64(usage.Memory) / mebibyte, goroutines, float64(len(usage.PIDs))}, err
}
