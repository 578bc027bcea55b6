package apis

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

//go:generate go run ../../generator/internal/crd/sharedgen -deepcopy

// DeepCopy returns a copy of a generated API value that shares no memory with
// it and keeps nil apart from empty. One reflective copy serves every generated
// type, because copy methods for a whole cloud take minutes to compile.
func DeepCopy[T any](in T) T {
	detach(reflect.ValueOf(&in).Elem())
	return in
}

// detach replaces everything that the addressable v points to with copies.
func detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return
		}
		if c := detached(v.Elem()); v.Kind() == reflect.Pointer {
			v.Set(c.Addr())
		} else {
			v.Set(c)
		}
	case reflect.Slice:
		if v.IsNil() {
			return
		}
		c := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		for i := range reflect.Copy(c, v) {
			detach(c.Index(i))
		}
		v.Set(c)
	case reflect.Map:
		if v.IsNil() {
			return
		}
		c := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			c.SetMapIndex(key, detached(value))
		}
		v.Set(c)
	case reflect.Struct:
		if meta, ok := v.Addr().Interface().(*metav1.ObjectMeta); ok {
			*meta = *meta.DeepCopy()
			return
		}
		for i := range v.NumField() { //nolint:modernize // Fields also looks up each field's name and tag.
			if f := v.Field(i); f.CanSet() {
				detach(f)
			}
		}
	default:
	}
}

func detached(v reflect.Value) reflect.Value {
	c := reflect.New(v.Type()).Elem()
	c.Set(v)
	detach(c)
	return c
}
