; Assembly listing for method Dispatch:Virtual(Shape):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       mov      rbp, rsp

G_M000_IG02:                ;; offset=0x0004
       mov      rax, qword ptr [rdi]
       mov      rax, qword ptr [rax+0x40]
       call     [rax+0x20]Shape:Corners():int:this
       neg      eax

G_M000_IG03:                ;; offset=0x0010
       pop      rbp
       ret

; Total bytes of code 18

; Assembly listing for method Dispatch:Direct(Shape):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rax

G_M000_IG02:                ;; offset=0x0001
       call     [Shape:Corners():int:this]
       neg      eax

G_M000_IG03:                ;; offset=0x0009
       add      rsp, 8
       ret

; Total bytes of code 14

; Assembly listing for method Dispatch:Interface(IShape):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       mov      rbp, rsp

G_M000_IG02:                ;; offset=0x0004
       mov      r11, 0x7F155EA60080
       call     [r11]IShape:Corners():int:this
       neg      eax

G_M000_IG03:                ;; offset=0x0013
       pop      rbp
       ret

; Total bytes of code 21

; Assembly listing for method Dispatch:Delegate(Counter):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rax
       mov      rax, rdi

G_M000_IG02:                ;; offset=0x0004
       mov      rdi, gword ptr [rax+0x08]
       call     [rax+0x18]Counter:Invoke():int:this
       neg      eax

G_M000_IG03:                ;; offset=0x000D
       add      rsp, 8
       ret

; Total bytes of code 18

; Assembly listing for method Dispatch:Pointer(ptr):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       mov      rbp, rsp

G_M000_IG02:                ;; offset=0x0004
       call     rdi
       neg      eax

G_M000_IG03:                ;; offset=0x0008
       pop      rbp
       ret

; Total bytes of code 10

; Assembly listing for method Shape:Corners():int:this (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000

G_M000_IG02:                ;; offset=0x0000
       mov      eax, 4

G_M000_IG03:                ;; offset=0x0005
       ret

; Total bytes of code 6
