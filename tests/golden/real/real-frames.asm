; Assembly listing for method Frames:Leaf(int,int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000

G_M000_IG02:                ;; offset=0x0000
       lea      eax, [rdi+rsi]

G_M000_IG03:                ;; offset=0x0003
       ret

; Total bytes of code 4

; Assembly listing for method Frames:Caller(int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rax

G_M000_IG02:                ;; offset=0x0001
       mov      esi, 1
       call     [Frames:Leaf(int,int):int]
       neg      eax

G_M000_IG03:                ;; offset=0x000E
       add      rsp, 8
       ret

; Total bytes of code 19

; Assembly listing for method Frames:SavesRegisters(int,int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     r15
       push     rbx
       push     rax
       mov      ebx, edi
       mov      r15d, esi

G_M000_IG02:                ;; offset=0x0009
       mov      edi, ebx
       mov      esi, r15d
       call     [Frames:Leaf(int,int):int]
       imul     eax, ebx
       sub      eax, r15d

G_M000_IG03:                ;; offset=0x001A
       add      rsp, 8
       pop      rbx
       pop      r15
       ret

; Total bytes of code 34

; Assembly listing for method Frames:Dynamic(int):byte (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       sub      rsp, 16
       lea      rbp, [rsp+0x10]
       mov      qword ptr [rbp-0x08], 0xDCDE2

G_M000_IG02:                ;; offset=0x0012
       mov      edi, edi
       test     rdi, rdi
       je       SHORT G_M000_IG04
       mov      rax, rdi
       add      rax, 15
       and      rax, -16
       neg      rax
       add      rax, rsp
       jb       SHORT G_M000_IG03
       xor      eax, eax

G_M000_IG03:                ;; offset=0x002E
       test     dword ptr [rsp], esp
       sub      rsp, 0x1000
       cmp      rsp, rax
       jae      SHORT G_M000_IG03
       mov      rsp, rax
       lea      rdi, [rsp]

G_M000_IG04:                ;; offset=0x0044
       call     [Frames:Fill(ptr):byte]
       cmp      qword ptr [rbp-0x08], 0xDCDE2
       je       SHORT G_M000_IG05
       call     CORINFO_HELP_FAIL_FAST

G_M000_IG05:                ;; offset=0x0059
       nop

G_M000_IG06:                ;; offset=0x005A
       lea      rsp, [rbp]
       pop      rbp
       ret

; Total bytes of code 96

; Assembly listing for method Frames:Large():byte (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       lea      r11, [rsp-0x4E28]
       call     CORINFO_HELP_STACK_PROBE
       mov      rsp, r11

G_M000_IG02:                ;; offset=0x0010
       lea      rdi, [rsp+0x08]
       call     [Frames:Fill(ptr):byte]
       nop

G_M000_IG03:                ;; offset=0x001C
       add      rsp, 0x4E28
       ret

; Total bytes of code 36

; Assembly listing for method Frames:Fill(ptr):byte (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rsp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000

G_M000_IG02:                ;; offset=0x0000
       mov      byte  ptr [rdi], 1
       mov      eax, 1

G_M000_IG03:                ;; offset=0x0008
       ret

; Total bytes of code 9
