; Assembly listing for method Shapes:Main(System.String[]) (Instrumented Tier0)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; Instrumented Tier0 code
; rbp based frame
; fully interruptible
; compiling with minopt

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       sub      rsp, 144
       lea      rbp, [rsp+0x90]
       vxorps   xmm8, xmm8, xmm8
       vmovdqu  ymmword ptr [rbp-0x80], ymm8
       vmovdqu  ymmword ptr [rbp-0x60], ymm8
       vmovdqa  xmmword ptr [rbp-0x40], xmm8
       mov      gword ptr [rbp-0x30], rdi
 
G_M000_IG02:                ;; offset=0x0028
       mov      dword ptr [rbp-0x88], 0x3E8
       mov      rdi, 0x7F987DC522D8
       mov      esi, 0x3E8
       call     CORINFO_HELP_NEWARR_1_PTR
       mov      gword ptr [rbp-0x38], rax
       xor      eax, eax
       mov      dword ptr [rbp-0x44], eax
       jmp      G_M000_IG04
 
G_M000_IG03:                ;; offset=0x0054
       mov      rdi, 0x7F987DD45FA0
       call     CORINFO_HELP_COUNTPROFILE32
       mov      rdi, 0x7F987DC522D8
       mov      esi, 4
       call     CORINFO_HELP_NEWARR_1_PTR
       mov      gword ptr [rbp-0x68], rax
       mov      rdi, 0x7F987DD44830
       call     CORINFO_HELP_NEWSFAST
       mov      gword ptr [rbp-0x70], rax
       mov      rdi, gword ptr [rbp-0x70]
       call     [Shape:.ctor():this]
       mov      rdi, gword ptr [rbp-0x68]
       mov      rdx, gword ptr [rbp-0x70]
       xor      esi, esi
       call     [CORINFO_HELP_ARRADDR_ST]
       mov      rdi, 0x7F987DD448D8
       call     CORINFO_HELP_NEWSFAST
       mov      gword ptr [rbp-0x78], rax
       mov      rdi, gword ptr [rbp-0x78]
       call     [Square:.ctor():this]
       mov      rdi, gword ptr [rbp-0x68]
       mov      rdx, gword ptr [rbp-0x78]
       mov      esi, 1
       call     [CORINFO_HELP_ARRADDR_ST]
       mov      rdi, 0x7F987DC574E8
       call     CORINFO_HELP_NEWSFAST
       mov      gword ptr [rbp-0x80], rax
       mov      rax, gword ptr [rbp-0x80]
       mov      ecx, dword ptr [rbp-0x44]
       mov      dword ptr [rax+0x08], ecx
       mov      rdx, gword ptr [rbp-0x80]
       mov      rdi, gword ptr [rbp-0x68]
       mov      esi, 2
       call     [CORINFO_HELP_ARRADDR_ST]
       mov      rdi, gword ptr [rbp-0x68]
       mov      esi, 3
       mov      rdx, 0x7F9874C00720
       call     [CORINFO_HELP_ARRADDR_ST]
       movsxd   rsi, dword ptr [rbp-0x44]
       mov      rax, gword ptr [rbp-0x68]
       mov      ecx, dword ptr [rbp-0x44]
       mov      edx, dword ptr [rbp-0x44]
       sar      edx, 31
       and      edx, 3
       add      edx, dword ptr [rbp-0x44]
       and      edx, -4
       sub      ecx, edx
       cmp      ecx, dword ptr [rax+0x08]
       jae      G_M000_IG16
       mov      edx, ecx
       lea      rax, bword ptr [rax+8*rdx+0x10]
       mov      rdx, gword ptr [rax]
       mov      rdi, gword ptr [rbp-0x38]
       call     [CORINFO_HELP_ARRADDR_ST]
       mov      eax, dword ptr [rbp-0x44]
       inc      eax
       mov      dword ptr [rbp-0x44], eax
 
G_M000_IG04:                ;; offset=0x0162
       mov      eax, dword ptr [rbp-0x88]
       dec      eax
       mov      dword ptr [rbp-0x88], eax
       cmp      dword ptr [rbp-0x88], 0
       jg       SHORT G_M000_IG06
 
G_M000_IG05:                ;; offset=0x0179
       lea      rdi, [rbp-0x88]
       mov      esi, 65
       call     CORINFO_HELP_PATCHPOINT
 
G_M000_IG06:                ;; offset=0x018A
       mov      rax, gword ptr [rbp-0x38]
       mov      eax, dword ptr [rax+0x08]
       cmp      eax, dword ptr [rbp-0x44]
       jg       G_M000_IG03
       mov      rax, gword ptr [rbp-0x30]
       xor      ecx, ecx
       cmp      ecx, dword ptr [rax+0x08]
       jae      G_M000_IG16
       mov      edx, ecx
       lea      rax, bword ptr [rax+8*rdx+0x10]
       mov      rdi, gword ptr [rax]
       call     [System.Int32:Parse(System.String):int]
       mov      dword ptr [rbp-0x3C], eax
       xor      eax, eax
       mov      dword ptr [rbp-0x40], eax
       xor      eax, eax
       mov      dword ptr [rbp-0x48], eax
       jmp      G_M000_IG12
 
G_M000_IG07:                ;; offset=0x01CB
       mov      rax, gword ptr [rbp-0x38]
       mov      gword ptr [rbp-0x50], rax
       xor      eax, eax
       mov      dword ptr [rbp-0x54], eax
       jmp      SHORT G_M000_IG09
 
G_M000_IG08:                ;; offset=0x01DA
       mov      rdi, 0x7F987DD45FA4
       call     CORINFO_HELP_COUNTPROFILE32
       mov      rax, gword ptr [rbp-0x50]
       mov      ecx, dword ptr [rbp-0x54]
       cmp      ecx, dword ptr [rax+0x08]
       jae      G_M000_IG16
       mov      edx, ecx
       lea      rax, bword ptr [rax+8*rdx+0x10]
       mov      rax, gword ptr [rax]
       mov      gword ptr [rbp-0x60], rax
       mov      rdi, gword ptr [rbp-0x60]
       call     [Shapes:Measure(System.Object):int]
       add      eax, dword ptr [rbp-0x40]
       mov      dword ptr [rbp-0x40], eax
       mov      eax, dword ptr [rbp-0x54]
       inc      eax
       mov      dword ptr [rbp-0x54], eax
 
G_M000_IG09:                ;; offset=0x021F
       mov      eax, dword ptr [rbp-0x88]
       dec      eax
       mov      dword ptr [rbp-0x88], eax
       cmp      dword ptr [rbp-0x88], 0
       jg       SHORT G_M000_IG11
 
G_M000_IG10:                ;; offset=0x0236
       lea      rdi, [rbp-0x88]
       mov      esi, 118
       call     CORINFO_HELP_PATCHPOINT
 
G_M000_IG11:                ;; offset=0x0247
       mov      rax, gword ptr [rbp-0x50]
       mov      eax, dword ptr [rax+0x08]
       cmp      eax, dword ptr [rbp-0x54]
       jg       SHORT G_M000_IG08
       mov      rdi, 0x7F987DD45FA8
       call     CORINFO_HELP_COUNTPROFILE32
       mov      eax, dword ptr [rbp-0x48]
       inc      eax
       mov      dword ptr [rbp-0x48], eax
 
G_M000_IG12:                ;; offset=0x026A
       mov      eax, dword ptr [rbp-0x88]
       dec      eax
       mov      dword ptr [rbp-0x88], eax
       cmp      dword ptr [rbp-0x88], 0
       jg       SHORT G_M000_IG14
 
G_M000_IG13:                ;; offset=0x0281
       lea      rdi, [rbp-0x88]
       mov      esi, 132
       call     CORINFO_HELP_PATCHPOINT
 
G_M000_IG14:                ;; offset=0x0292
       imul     eax, dword ptr [rbp-0x3C], 0x3E8
       cmp      dword ptr [rbp-0x48], eax
       jl       G_M000_IG07
       mov      rdi, 0x7F987DD45FAC
       call     CORINFO_HELP_COUNTPROFILE32
       mov      edi, dword ptr [rbp-0x40]
       call     [System.Console:WriteLine(int)]
       nop      
 
G_M000_IG15:                ;; offset=0x02BB
       add      rsp, 144
       pop      rbp
       ret      
 
G_M000_IG16:                ;; offset=0x02C4
       call     CORINFO_HELP_RNGCHKFAIL
       int3     
 
; Total bytes of code 714

; Assembly listing for method Shapes:Measure(System.Object):int (Tier0)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; Tier0 code
; rbp based frame
; partially interruptible
; compiling with minopt

G_M000_IG01:                ;; offset=0x0000
       push     rbp
       sub      rsp, 16
       lea      rbp, [rsp+0x10]
       xor      eax, eax
       mov      qword ptr [rbp-0x10], rax
       mov      gword ptr [rbp-0x08], rdi
 
G_M000_IG02:                ;; offset=0x0014
       mov      rsi, gword ptr [rbp-0x08]
       mov      rdi, 0x7F987DD448D8
       call     [CORINFO_HELP_ISINSTANCEOFCLASS]
       test     rax, rax
       je       SHORT G_M000_IG04
       mov      rsi, gword ptr [rbp-0x08]
       mov      rdi, 0x7F987DD448D8
       call     [CORINFO_HELP_CHKCASTCLASS]
       mov      eax, dword ptr [rax+0x0C]
 
G_M000_IG03:                ;; offset=0x0044
       add      rsp, 16
       pop      rbp
       ret      
 
G_M000_IG04:                ;; offset=0x004A
       mov      rsi, gword ptr [rbp-0x08]
       mov      rdi, 0x7F987DC574E8
       call     [CORINFO_HELP_ISINSTANCEOFCLASS]
       test     rax, rax
       je       SHORT G_M000_IG06
       mov      rsi, gword ptr [rbp-0x08]
       mov      rdi, 0x7F987DC574E8
       call     [CORINFO_HELP_UNBOX]
       mov      eax, dword ptr [rax]
 
G_M000_IG05:                ;; offset=0x0079
       add      rsp, 16
       pop      rbp
       ret      
 
G_M000_IG06:                ;; offset=0x007F
       mov      rsi, gword ptr [rbp-0x08]
       mov      rdi, 0x7F987DD44830
       call     [CORINFO_HELP_ISINSTANCEOFCLASS]
       mov      gword ptr [rbp-0x10], rax
       cmp      gword ptr [rbp-0x10], 0
       jne      SHORT G_M000_IG08
       mov      rsi, gword ptr [rbp-0x08]
       mov      rdi, 0x7F987DC7DD58
       call     [CORINFO_HELP_CHKCASTCLASS]
       mov      eax, dword ptr [rax+0x08]
 
G_M000_IG07:                ;; offset=0x00B5
       add      rsp, 16
       pop      rbp
       ret      
 
G_M000_IG08:                ;; offset=0x00BB
       mov      rax, gword ptr [rbp-0x10]
       mov      eax, dword ptr [rax+0x08]
 
G_M000_IG09:                ;; offset=0x00C2
       add      rsp, 16
       pop      rbp
       ret      
 
; Total bytes of code 200

; Assembly listing for method Shapes:Main(System.String[]) (Tier1-OSR)
; Emitting BLENDED_CODE for generic X64 + VEX + EVEX on Unix
; Tier1-OSR code
; OSR variant for entry point 0x76
; optimized code
; optimized using Synthesized PGO
; rbp based frame
; fully interruptible
; with Synthesized PGO: fgCalledCount is 1
; 7 inlinees with PGO data; 9 single block inlinees; 3 inlinees without PGO data

G_M000_IG01:                ;; offset=0x0000
       mov      rax, qword ptr [rbp]
       push     rax
       sub      rsp, 48
       mov      qword ptr [rsp+0xC8], r15
       mov      qword ptr [rsp+0xC0], r14
       mov      qword ptr [rsp+0xB8], r13
       mov      qword ptr [rsp+0xB0], r12
       mov      qword ptr [rsp+0xA8], rbx
       lea      rbp, [rsp+0x30]
       mov      r12, gword ptr [rbp+0x68]
       mov      esi, dword ptr [rbp+0x64]
       mov      r14d, dword ptr [rbp+0x60]
       mov      r13d, dword ptr [rbp+0x58]
       mov      r15, gword ptr [rbp+0x50]
       mov      ebx, dword ptr [rbp+0x4C]
 
G_M000_IG02:                ;; offset=0x004C
       imul     eax, esi, 0x3E8
       mov      dword ptr [rbp-0x2C], eax
       jmp      SHORT G_M000_IG13
       align    [10 bytes for IG06]
 
G_M000_IG03:                ;; offset=0x0061
       mov      edx, dword ptr [rcx+0x08]
       jmp      SHORT G_M000_IG12
 
G_M000_IG04:                ;; offset=0x0066
       mov      edx, dword ptr [rax+0x08]
       jmp      SHORT G_M000_IG12
 
G_M000_IG05:                ;; offset=0x006B
       mov      edx, dword ptr [rcx+0x0C]
       jmp      SHORT G_M000_IG12
 
G_M000_IG06:                ;; offset=0x0070
       inc      r13d
       cmp      r13d, eax
       jge      G_M000_IG18
 
G_M000_IG07:                ;; offset=0x007C
       mov      r15, r12
       xor      ebx, ebx
       mov      esi, dword ptr [r15+0x08]
       cmp      esi, ebx
       mov      eax, dword ptr [rbp-0x2C]
       jg       SHORT G_M000_IG14
       jmp      SHORT G_M000_IG06
 
G_M000_IG08:                ;; offset=0x008E
       mov      rsi, rcx
       mov      rdi, 0x7F987DD44830
       call     [CORINFO_HELP_ISINSTANCEOFCLASS]
       test     rax, rax
       jne      SHORT G_M000_IG04
 
G_M000_IG09:                ;; offset=0x00A6
       mov      rdi, gword ptr [rbp+0x40]
       mov      rax, rdi
       test     rax, rax
       je       SHORT G_M000_IG11
 
G_M000_IG10:                ;; offset=0x00B2
       mov      rcx, 0x7F987DC7DD58
       cmp      qword ptr [rax], rcx
       jne      SHORT G_M000_IG20
 
G_M000_IG11:                ;; offset=0x00C1
       mov      edx, dword ptr [rax+0x08]
 
G_M000_IG12:                ;; offset=0x00C4
       add      r14d, edx
       inc      ebx
       mov      eax, dword ptr [rbp-0x2C]
 
G_M000_IG13:                ;; offset=0x00CC
       mov      esi, dword ptr [r15+0x08]
       cmp      esi, ebx
       jle      SHORT G_M000_IG06
 
G_M000_IG14:                ;; offset=0x00D4
       cmp      ebx, esi
       jae      SHORT G_M000_IG21
       mov      esi, ebx
       mov      rcx, gword ptr [r15+8*rsi+0x10]
       mov      gword ptr [rbp+0x40], rcx
       test     rcx, rcx
       je       SHORT G_M000_IG08
 
G_M000_IG15:                ;; offset=0x00E8
       mov      rsi, qword ptr [rcx]
       mov      rdi, 0x7F987DD448D8
       cmp      rsi, rdi
       je       G_M000_IG05
 
G_M000_IG16:                ;; offset=0x00FE
       mov      rdi, 0x7F987DC574E8
       cmp      rsi, rdi
       je       G_M000_IG03
 
G_M000_IG17:                ;; offset=0x0111
       jmp      G_M000_IG08
 
G_M000_IG18:                ;; offset=0x0116
       mov      edi, r14d
       call     [System.Console:WriteLine(int)]
       nop      
 
G_M000_IG19:                ;; offset=0x0120
       add      rsp, 168
       pop      rbx
       pop      r12
       pop      r13
       pop      r14
       pop      r15
       pop      rbp
       ret      
 
G_M000_IG20:                ;; offset=0x0132
       mov      rsi, rdi
       mov      rdi, rcx
       call     [CORINFO_HELP_CHKCASTCLASS]
       int3     
 
G_M000_IG21:                ;; offset=0x013F
       call     CORINFO_HELP_RNGCHKFAIL
       int3     
 
; Total bytes of code 325

