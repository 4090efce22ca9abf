;; The frame of a policy. handmade.rs fills in the words in capitals.
(component $policy
  (import "wasi:io/poll@0.2.0" (instance $poll (export "pollable" (type (sub resource)))))
  (alias export $poll "pollable" (type $pollable))
  (import "wasi:clocks/monotonic-clock@0.2.0" (instance $clock
    (alias outer $policy $pollable (type $outer))
    (export "pollable" (type $inner (eq $outer)))
    (export "subscribe-duration" (func (param "when" u64) (result (own $inner))))))
  (import "wasi:random/random@0.2.0" (instance $random
    (export "get-random-bytes" (func (param "len" u64) (result (list u8))))))

  (core module $heap
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 8192)))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (alias core export $heap "realloc" (core func $realloc))
  (core func $subscribe (canon lower (func $clock "subscribe-duration")))
  (core func $random (canon lower (func $random "get-random-bytes") (memory $memory) (realloc $realloc)))

  (core module $main
    (import "heap" "memory" (memory 1))
    (import "wasi" "subscribe" (func $subscribe (param i64) (result i32)))
    (import "wasi" "random" (func $random (param i64 i32)))
    DECLARATIONS
    (data (i32.const 64) DESCRIPTION)
    (func (export "describe") (param i32 i32 i32) (result i32)
      (i32.store (i32.const 4) (i32.const 64))
      (i32.store (i32.const 8) (i32.const DESCRIPTION_LENGTH))
      (i32.const 0))
    (func (export "run") (result i32) (local $count i32)
      BODY
      (i32.const 16)))
  (core instance $main (instantiate $main
    (with "heap" (instance $heap))
    (with "wasi" (instance (export "subscribe" (func $subscribe)) (export "random" (func $random))))))

  (type $origin' (variant (case "object") (case "old-object") (case "request")
    (case "namespace-object") (case "settings") (case "place" u32)))
  (export $origin "origin" (type $origin'))
  (type $step' (variant (case "key" string) (case "index" u32) (case "item" string)))
  (export $step "step" (type $step'))
  (type $path' (record (field "origin" $origin) (field "steps" (list $step))))
  (export $path "path" (type $path'))
  (type $denial' (record (field "message" string) (field "fields" (list $path))))
  (export $denial "denial" (type $denial'))
  (type $verdict' (variant (case "allow") (case "deny" $denial)))
  (export $verdict "verdict" (type $verdict'))

  (func (export "describe") (param "settings" (option string)) (result (result string (error string)))
    (canon lift (core func $main "describe") (memory $memory) (realloc $realloc)))
  (func (export "mutate") (result (result $verdict (error string)))
    (canon lift (core func $main "run") (memory $memory)))
  (func (export "validate") (result (result $verdict (error string)))
    (canon lift (core func $main "run") (memory $memory))))
