package service

import (
	"cmp"
	"context"
	"encoding/json"
	"runtime/debug"
	"time"

	"go.uber.org/zap"

	"github.com/erpclerk/erpclerk/internal/access"
	"github.com/erpclerk/erpclerk/internal/fault"
)

// pass runs one piece of a caller's work. Whatever becomes of it, it is audited, and its reply holds no secret.
func (s *Service) pass(ctx context.Context, caller Caller, name string, arguments json.RawMessage, work func(context.Context) Reply) (reply Reply) {
	start := time.Now()
	ctx, leave, err := s.enter(ctx)
	if err == nil {
		defer leave() // after the audit has its entry
	}
	defer func() {
		if problem := recover(); problem != nil {
			s.log.Error("panic", zap.Any("problem", problem), zap.ByteString("stack", debug.Stack()))
			reply = failed(fault.New(fault.Internal, "%v", problem).WithWritten(fault.Unknown))
		}
		if reply.Data == nil {
			reply.Data = json.RawMessage("{}")
		}
		secrets := s.secretsOf(caller.Name)
		reply.Text, reply.Data = secrets.Hide(reply.Text), secrets.HideJSON(reply.Data)
		took := time.Since(start)
		s.audit.add(entry{caller: caller.Name, tool: name, arguments: arguments, outcome: reply.outcome(), run: reply.run, at: start, took: took, plain: reply.plainValues()})
		s.metrics.count(name, reply.outcome(), took)
		if s.log.Core().Enabled(zap.DebugLevel) {
			s.log.Debug("call", zap.String("caller", caller.Name), zap.String("tool", secrets.Hide(name)), zap.String("outcome", reply.outcome()), zap.Duration("took", took))
		}
	}()
	if err := cmp.Or(err, s.audit.keepsUp()); err != nil {
		return failed(err)
	}
	if caller.Remote {
		if err := s.habitsOf(caller).rate.Wait(ctx); err != nil {
			return failed(err)
		}
		// Over SSE, a call outlives its request, and with it the door's own count.
		weight := int64(len(arguments)) + 4<<10
		if !s.inHand.TryAcquire(weight) {
			return failed(fault.New(fault.Busy, "too many large calls are in hand").WithRetry(time.Second))
		}
		defer s.inHand.Release(weight)
	}
	return work(ctx)
}

// permission says whether a caller may do something that is no tool.
type permission func(Caller) bool

func anybody(Caller) bool   { return true }
func operate(c Caller) bool { return c.Operator || c.Role.Has(access.Admin) }
func write(c Caller) bool   { return c.Role.Has(access.Write) }

// gated is pass for work whose result is a Go value.
func gated[T any](ctx context.Context, s *Service, caller Caller, name string, arguments any, may permission, work func(context.Context) (T, error)) (result T, err error) {
	if text, single := arguments.(string); single {
		arguments = map[string]string{"name": text}
	}
	reply := s.pass(ctx, caller, name, json.RawMessage(encode(arguments)), func(ctx context.Context) Reply {
		if !may(caller) {
			return failed(caller.denied("use " + name))
		}
		if result, err = work(ctx); err != nil {
			return failed(err)
		}
		run, isRun := any(result).(*Run)
		switch {
		case !isRun:
			return Reply{}
		case run.resolved: // to call a run failed is no failure
			return Reply{run: run.ID}
		}
		return Reply{run: run.ID, status: run.Status}
	})
	if reply.Err == nil {
		return result, nil
	}
	var clean struct{ Error *fault.Error }
	_ = json.Unmarshal(reply.Data, &clean) // it was written from one
	return result, clean.Error
}

// Refuse audits a request that an interface has turned away before it could become a call.
func (s *Service) Refuse(caller, what string, arguments json.RawMessage, code fault.Code) {
	s.audit.add(entry{caller: caller, tool: what, arguments: arguments, outcome: string(code), at: time.Now()})
	s.metrics.count("", string(code), 0)
}
