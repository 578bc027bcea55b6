package testenv_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ramjet-io/ramjet/internal/testenv"
)

func TestPostgresAsksForPasswords(t *testing.T) {
	t.Parallel()
	postgres := testenv.NewPostgres(t)
	err := testenv.NewTofu(t).Apply(testenv.TofuConfig{Provider: "postgresql", Settings: postgres.Settings(), Resources: map[string]map[string]any{
		"postgresql_role": {"a": testenv.Object{"name": "app", "login": true, "password": "right"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	got := testenv.Must(postgres.Query("select rolcanlogin from pg_roles where rolname = $1", "app"))(t)
	if diff := cmp.Diff([]string{"t"}, got); diff != "" {
		t.Errorf("rolcanlogin (-want +got):\n%s", diff)
	}
	if err := postgres.Login("app", "right"); err != nil {
		t.Error(err)
	}
	if postgres.Login("app", "wrong") == nil {
		t.Error("a wrong password logs in")
	}
}

func TestVaultTakesItsRootToken(t *testing.T) {
	t.Parallel()
	policies := testenv.Must(testenv.NewVault(t).Run("policy", "list"))(t)
	if !slices.Contains(strings.Fields(policies), "root") {
		t.Errorf("policies are %q, want root among them", policies)
	}
}

func TestProxyTellsAWSReadsFromWrites(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewHTTPProxy(t, testenv.NewMoto(t).URL)
	err := testenv.NewTofu(t).Apply(testenv.TofuConfig{Provider: "aws", Settings: testenv.AWSSettings(proxy.URL), Resources: map[string]map[string]any{
		"aws_iam_group":      {"query": testenv.Object{"name": "a"}},
		"aws_ecr_repository": {"json": testenv.Object{"name": "repository"}},
		"aws_s3_bucket":      {"rest": testenv.Object{"bucket": "bucket"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	var writes []string
	for _, call := range proxy.Calls(testenv.AWSWrite) {
		writes = append(writes, call.Method+" "+call.URL.Path+" "+call.AWSAction())
	}
	slices.Sort(writes)
	if diff := cmp.Diff([]string{"POST / CreateGroup", "POST / CreateRepository", "PUT /bucket "}, writes); diff != "" {
		t.Errorf("writes (-want +got):\n%s", diff)
	}
	if proxy.Count(testenv.AWSAction("GetCallerIdentity")) == 0 {
		t.Error("STS is not reached through the proxy")
	}
}

func TestRESTAPIServesTheProvider(t *testing.T) {
	t.Parallel()
	api, tofu := testenv.NewRESTAPI(t), testenv.NewTofu(t)
	api.Normalize(func(o testenv.Object) { o["name"] = strings.ToLower(o["name"].(string)) })
	for _, name := range []string{"First", "Second"} {
		err := tofu.Apply(testenv.TofuConfig{Provider: "restapi", Settings: api.Settings(), Resources: map[string]map[string]any{
			"restapi_object": {"a": testenv.Object{"path": testenv.RESTPath, "data": `{"name":"` + name + `"}`}},
		}})
		if err != nil {
			t.Fatal(err)
		}
		want := map[string]testenv.Object{"object-1": {"id": "object-1", "name": strings.ToLower(name)}}
		if diff := cmp.Diff(want, api.Objects()); diff != "" {
			t.Errorf("objects (-want +got):\n%s", diff)
		}
	}
	testenv.Must(tofu.Run("destroy", "-auto-approve"))(t)
	if left := api.Objects(); len(left) != 0 {
		t.Errorf("destroy left %v", left)
	}
}

func TestHooksActBeforeOrAfterTheBackend(t *testing.T) {
	t.Parallel()
	for stage, created := range map[testenv.Stage]int{testenv.Before: 0, testenv.After: 1} {
		api := testenv.NewRESTAPI(t)
		proxy := testenv.NewHTTPProxy(t, api.URL)
		post := func() int {
			response, err := http.Post(proxy.URL+testenv.RESTPath, "application/json", strings.NewReader("{}"))
			if err != nil {
				t.Error(err)
				return 0
			}
			defer response.Body.Close()
			return response.StatusCode
		}

		held, release := proxy.Hold(stage, testenv.Method(http.MethodPost))
		remove := proxy.Fail(stage, nil, http.StatusTooManyRequests, "slow down")
		status := make(chan int)
		go func() { status <- post() }()
		<-held
		whileHeld := len(api.Objects())
		release()
		failed, afterFailure := <-status, len(api.Objects())
		remove()

		got := []int{whileHeld, failed, afterFailure, post(), proxy.Count(nil)}
		if diff := cmp.Diff([]int{created, http.StatusTooManyRequests, created, http.StatusOK, 2}, got); diff != "" {
			t.Errorf("stage %d (-want +got):\n%s", stage, diff)
		}
	}
}
