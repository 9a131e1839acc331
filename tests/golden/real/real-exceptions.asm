; Assembly listing for method Exceptions:CatchAndFinally(int,int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; fully interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       sub      rsp, 16
       lea      rbp, [rsp+0x10]

G_M000_IG02:                ;; offset=0x000A
       imul     edi, esi
       jo       SHORT G_M000_IG03
       mov      dword ptr [rbp-0x04], edi
       jmp      SHORT G_M000_IG05

G_M000_IG03:                ;; offset=0x0014
       call     CORINFO_HELP_OVERFLOW
       int3

G_M000_IG04:                ;; offset=0x001A
       nop

G_M000_IG05:                ;; offset=0x001B
       mov      rax, 0x7F787305B108
       inc      dword ptr [rax]
       mov      eax, dword ptr [rbp-0x04]

G_M000_IG06:                ;; offset=0x002A
       add      rsp, 16
       pop      rbp
       ret

G_M000_IG07:                ;; offset=0x0030
       push     rax

G_M000_IG08:                ;; offset=0x0031
       mov      dword ptr [rbp-0x04], -1
       lea      rax, G_M000_IG04

G_M000_IG09:                ;; offset=0x003F
       add      rsp, 8
       ret

G_M000_IG10:                ;; offset=0x0044
       push     rax

G_M000_IG11:                ;; offset=0x0045
       mov      rax, 0x7F787305B108
       inc      dword ptr [rax]

G_M000_IG12:                ;; offset=0x0051
       add      rsp, 8
       ret

; Total bytes of code 86

; Assembly listing for method Exceptions:Filter(int[],bool):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; fully interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       sub      rsp, 16
       lea      rbp, [rsp+0x10]
       xor      eax, eax
       mov      dword ptr [rbp-0x08], eax
       mov      dword ptr [rbp-0x04], esi

G_M000_IG02:                ;; offset=0x0012
       cmp      dword ptr [rdi+0x08], 0
       jbe      SHORT G_M000_IG03
       mov      eax, dword ptr [rdi+0x10]
       mov      dword ptr [rbp-0x08], eax
       jmp      SHORT G_M000_IG04

G_M000_IG03:                ;; offset=0x0020
       call     CORINFO_HELP_RNGCHKFAIL
       int3

G_M000_IG04:                ;; offset=0x0026
       mov      eax, dword ptr [rbp-0x08]

G_M000_IG05:                ;; offset=0x0029
       add      rsp, 16
       pop      rbp
       ret

G_M000_IG06:                ;; offset=0x002F
       push     rax

G_M000_IG07:                ;; offset=0x0030
       movzx    rax, byte  ptr [rbp-0x04]

G_M000_IG08:                ;; offset=0x0034
       add      rsp, 8
       ret

G_M000_IG09:                ;; offset=0x0039
       push     rax

G_M000_IG10:                ;; offset=0x003A
       lea      rax, G_M000_IG04

G_M000_IG11:                ;; offset=0x0041
       add      rsp, 8
       ret

; Total bytes of code 70
