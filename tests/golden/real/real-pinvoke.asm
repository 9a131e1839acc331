; Assembly listing for method Native:Once(int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       push     r15
       push     r14
       push     r13
       push     r12
       push     rbx
       sub      rsp, 56
       vzeroupper
       lea      rbp, [rsp+0x60]
       mov      ebx, edi

G_M000_IG02:                ;; offset=0x0018
       lea      rdi, [rbp-0x60]
       call     CORINFO_HELP_INIT_PINVOKE_FRAME
       mov      r15, rax
       mov      rdi, rsp
       mov      qword ptr [rbp-0x48], rdi
       mov      rdi, rbp
       mov      qword ptr [rbp-0x38], rdi
       mov      edi, ebx
       mov      rax, 0x7F0FAE611940
       mov      qword ptr [rbp-0x50], rax
       lea      rax, G_M000_IG04
       mov      qword ptr [rbp-0x40], rax
       lea      rax, [rbp-0x60]
       mov      qword ptr [r15+0x08], rax
       mov      byte  ptr [r15+0x04], 0

G_M000_IG03:                ;; offset=0x005A
       call     [Native:Abs(int):int]

G_M000_IG04:                ;; offset=0x0060
       mov      byte  ptr [r15+0x04], 1
       cmp      dword ptr [(reloc 0x7f102c8cec80)], 0
       je       SHORT G_M000_IG05
       call     [CORINFO_HELP_STOP_FOR_GC]

G_M000_IG05:                ;; offset=0x0074
       mov      rcx, qword ptr [rbp-0x58]
       mov      qword ptr [r15+0x08], rcx

G_M000_IG06:                ;; offset=0x007C
       add      rsp, 56
       pop      rbx
       pop      r12
       pop      r13
       pop      r14
       pop      r15
       pop      rbp
       ret

; Total bytes of code 139

; Assembly listing for method Native:Twice(int,int):int (FullOpts)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; FullOpts code
; optimized code
; rbp based frame
; partially interruptible
; No PGO data

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       push     r15
       push     r14
       push     r13
       push     r12
       push     rbx
       sub      rsp, 56
       vzeroupper
       lea      rbp, [rsp+0x60]
       mov      ebx, edi
       mov      r15d, esi

G_M000_IG02:                ;; offset=0x001B
       lea      rdi, [rbp-0x60]
       call     CORINFO_HELP_INIT_PINVOKE_FRAME
       mov      r14, rax
       mov      rdi, rsp
       mov      qword ptr [rbp-0x48], rdi
       mov      rdi, rbp
       mov      qword ptr [rbp-0x38], rdi
       mov      edi, ebx
       mov      rax, 0x7F0FAE611E20
       mov      qword ptr [rbp-0x50], rax
       lea      rax, G_M000_IG04
       mov      qword ptr [rbp-0x40], rax
       lea      rax, [rbp-0x60]
       mov      qword ptr [r14+0x08], rax
       mov      byte  ptr [r14+0x04], 0

G_M000_IG03:                ;; offset=0x005D
       call     [Native:Abs(int):int]

G_M000_IG04:                ;; offset=0x0063
       mov      ebx, eax
       mov      byte  ptr [r14+0x04], 1
       cmp      dword ptr [(reloc 0x7f102c8cec80)], 0
       je       SHORT G_M000_IG05
       call     [CORINFO_HELP_STOP_FOR_GC]

G_M000_IG05:                ;; offset=0x0079
       mov      rdi, qword ptr [rbp-0x58]
       mov      qword ptr [r14+0x08], rdi
       mov      edi, r15d
       mov      rax, 0x7F0FAE611E20
       mov      qword ptr [rbp-0x50], rax
       lea      rax, G_M000_IG07
       mov      qword ptr [rbp-0x40], rax
       lea      rax, [rbp-0x60]
       mov      qword ptr [r14+0x08], rax
       mov      byte  ptr [r14+0x04], 0

G_M000_IG06:                ;; offset=0x00AA
       call     [Native:Abs(int):int]

G_M000_IG07:                ;; offset=0x00B0
       mov      byte  ptr [r14+0x04], 1
       cmp      dword ptr [(reloc 0x7f102c8cec80)], 0
       je       SHORT G_M000_IG08
       call     [CORINFO_HELP_STOP_FOR_GC]

G_M000_IG08:                ;; offset=0x00C4
       mov      rcx, qword ptr [rbp-0x58]
       mov      qword ptr [r14+0x08], rcx
       add      eax, ebx

G_M000_IG09:                ;; offset=0x00CE
       add      rsp, 56
       pop      rbx
       pop      r12
       pop      r13
       pop      r14
       pop      r15
       pop      rbp
       ret

; Total bytes of code 221
