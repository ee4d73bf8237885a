module {
  module attributes {gpu.container_module} {
    gpu.module @kernels {
      gpu.func @k(%arg0: f32) workgroup(%arg1 : memref<4xf32, 3> {t.a}) private(%arg2 : memref<1xf32, 5>) kernel {
        %thread_id_x = gpu.thread_id  x
        %0 = gpu.all_reduce  add %arg0 uniform {
        } : (f32) -> f32
        %1 = gpu.subgroup_mma_constant_matrix %arg0 : !gpu.mma_matrix<16x16xf32, "COp">
        gpu.return
      }
    }
    gpu.binary @bin  [#gpu.object<#nvvm.target<chip = "sm_80">, bin = "AB">, #gpu.object<#rocdl.target, "C">]
    func.func @gpu(%arg0: index, %arg1: f32, %arg2: i32) {
      %0 = gpu.wait async
      %1 = gpu.launch_func async [%0] @kernels::@k clusters in (%arg0, %arg0, %arg0) blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)  dynamic_shared_memory_size %arg2 args(%arg1 : f32)
      %2 = gpu.launch async [%1] blocks(%arg3, %arg4, %arg5) in (%arg9 = %arg0, %arg10 = %arg0, %arg11 = %arg0) threads(%arg6, %arg7, %arg8) in (%arg12 = %arg0, %arg13 = %arg0, %arg14 = %arg0) dynamic_shared_memory_size %arg2 private(%arg15 : memref<1xf32, 5>) {
        gpu.terminator
      }
      gpu.warp_execute_on_lane_0(%arg0)[32] {
      }
      return
    }
    func.func @acc(%arg0: memref<4xf32>, %arg1: i32, %arg2: index) {
      %0 = acc.copyin varPtr(%arg0 : memref<4xf32>) async(%arg1 : i32 [#acc.device_type<nvidia>]) -> memref<4xf32>
      acc.parallel dataOperands(%0 : memref<4xf32>) async num_gangs({%arg1 : i32, %arg2 : index}, {%arg1 : i32} [#acc.device_type<nvidia>]) wait({devnum: %arg1 : i32, %arg2 : index}) {
        acc.loop gang({num=%arg1 : i32}) vector tile({%arg1 : i32}) control(%arg3 : index) = (%arg2 : index) to (%arg2 : index)  step (%arg2 : index) {
          acc.yield
        } attributes {independent = [#acc.device_type<none>]}
        acc.yield
      }
      acc.wait async(%arg1 : i32)
      return
    }
    acc.routine @r func(@acc) bind(@gpu, "other" [#acc.device_type<nvidia>]) gang(dim: 1 : i64)
    omp.private {type = private} @copy : i32
    func.func @omp(%arg0: !llvm.ptr, %arg1: i32, %arg2: memref<i32>) {
      omp.parallel allocate(%arg2 : memref<i32> -> %arg2 : memref<i32>) proc_bind(close) private(@copy %arg0 -> %arg3 : !llvm.ptr) {
        omp.wsloop order(reproducible:concurrent) schedule(dynamic = %arg1 : i32, monotonic, simd) {
          omp.loop_nest (%arg4) : i32 = (%arg1) to (%arg1) inclusive step (%arg1) {
            omp.yield
          }
        }
        omp.simd aligned(%arg2 : memref<i32> -> 32 : i64) {
          omp.loop_nest (%arg4) : i32 = (%arg1) to (%arg1) step (%arg1) {
            omp.yield
          }
        }
        omp.task depend(taskdependin -> %arg2 : memref<i32>) {
          omp.terminator
        }
        omp.taskloop grainsize(strict, %arg1: i32) {
          omp.loop_nest (%arg4) : i32 = (%arg1) to (%arg1) step (%arg1) {
            omp.yield
          }
        }
        omp.atomic.write %arg2 = %arg1 hint(uncontended, speculative) memory_order(seq_cst) : memref<i32>, i32
        omp.terminator
      }
      return
    }
    func.func @small(%arg0: tensor<?xf32>, %arg1: index, %arg2: memref<2xf32>, %arg3: i1, %arg4: !async.value<f32>, %arg5: !async.token, %arg6: !shape.witness) {
      %0 = bufferization.alloc_tensor(%arg1) size_hint=%arg1 : tensor<?xf32>
      %1 = bufferization.dealloc (%arg2 : memref<2xf32>) if (%arg3) retain (%arg2 : memref<2xf32>)
      %token, %bodyResults = async.execute [%arg5] (%arg4 as %arg7: !async.value<f32>) -> !async.value<f32> {
        async.yield %arg7 : f32
      }
      %2 = async.await %bodyResults : !async.value<f32>
      %3 = shape.const_shape [1, 2] : tensor<2xindex>
      %4 = shape.assuming %arg6 -> (index) {
        shape.assuming_yield %arg1 : index
      }
      %5 = tosa.maximum %arg0, %arg0 {nan_mode = IGNORE} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
      %6 = tosa.clamp %arg0 {max_val = 1.000000e+00 : f32, min_val = 0.000000e+00 : f32} : (tensor<?xf32>) -> tensor<?xf32>
      %cst = complex.constant [1.000000e+00 : f32, 2.000000e+00 : f32] : complex<f32>
      return
    }
    emitc.include <"stdio.h">
    emitc.global const @table : !emitc.array<2xi32> = dense<[1, 2]>
    emitc.func @c(%arg0: i32, %arg1: i1) attributes {specifiers = ["static"]} {
      for %arg2 = %arg0 to %arg0 step %arg0  : i32 {
      }
      if %arg1 {
      } else {
        verbatim "x"
      }
      switch %arg0 : i32 
      case 1 {
        yield
      }
      default {
      }
      return
    }
    ml_program.global private mutable @weights(dense<1> : tensor<2xi32>) : tensor<2xi32>
    func.func @spirv(%arg0: !spirv.ptr<i32, Function>, %arg1: i1) {
      %cst1_i32 = spirv.Constant 1 : i32
      %0 = spirv.Load "Function" %arg0 : i32
      spirv.Store "Function" %arg0, %0 : i32
      %1 = spirv.AtomicIAdd <Device> <None> %arg0, %cst1_i32 : !spirv.ptr<i32, Function>
      spirv.BranchConditional %arg1, ^bb1(%cst1_i32 : i32), ^bb2
    ^bb1(%2: i32):  // pred: ^bb0
      return
    ^bb2:  // pred: ^bb0
      return
    }
    func.func @hardware(%arg0: !ptr.ptr<#ptr.generic_space>, %arg1: vector<4xi32>, %arg2: i32, %arg3: f32, %arg4: vector<32xf32>) {
      %0 = ptr.load volatile %arg0 atomic acquire alignment = 4 : !ptr.ptr<#ptr.generic_space> -> f32
      %1 = rocdl.raw.buffer.load %arg1, %arg2, %arg2, %arg2 : f32
      %2 = amdgpu.mfma 32x32x1 %arg3 * %arg3 + %arg4 {blocks = 2 : i32} blgp =  none : f32, f32, vector<32xf32>
      return
    }
    shard.grid @grid(shape = 2x?)
    irdl.dialect @d {
      irdl.type @t 
      irdl.operation @o {
        %0 = irdl.any
        irdl.operands(a: %0, b: variadic %0)
        irdl.attributes {"x" = %0}
      }
    }
    pdl.pattern : benefit(1) {
      %0 = operands
      %1 = attribute
      %2 = operation "t.a"(%0 : !pdl.range<value>)  {"x" = %1}
      %3 = results of %2 
      rewrite %2 {
        erase %2
      }
    }
    module attributes {transform.with_named_sequence} {
      transform.named_sequence @main(%arg0: !transform.any_op {transform.consumed}, %arg1: !transform.any_param {transform.readonly}) {
        %0 = transform.replicate num(%arg0) %arg0 : !transform.any_op, !transform.any_op
        %1 = transform.apply_registered_pass "cse" with options = {"a" = [1 : i64, %arg1], "b" = true} to %0 : (!transform.any_op, !transform.any_param) -> !transform.any_op
        transform.sequence %arg0, %arg1 : (!transform.any_op, !transform.any_param) failures(suppress) {
        ^bb0(%arg2: !transform.any_op, %arg3: !transform.any_param):
        }
        transform.tune.alternatives<"x"> selected_region = 0 {
        }, {
        }
        %tiled_op, %forall_op = transform.structured.tile_using_forall %1 num_threads *(%arg1) : (!transform.any_op, !transform.any_param) -> (!transform.any_op, !transform.any_op)
        %updated_root = transform.foreach_match in %arg0 
            @is -> @do : (!transform.any_op) -> !transform.any_op
        transform.yield 
      }
      transform.named_sequence @is(%arg0: !transform.any_op {transform.readonly}) -> !transform.any_op {
        transform.yield %arg0 : !transform.any_op
      }
      transform.named_sequence @do(%arg0: !transform.any_op {transform.readonly}) {
        transform.yield 
      }
    }
  }
  func.func @tosa(%arg0: tensor<i1>, %arg1: tensor<f32>) {
    %0 = tosa.cond_if %arg0 (%arg2 = %arg1) : tensor<i1> (tensor<f32>) -> tensor<f32> {
    ^bb0(%arg2: tensor<f32>):
      tosa.yield %arg2 : tensor<f32>
    } else {
    ^bb0(%arg2: tensor<f32>):
      tosa.yield %arg2 : tensor<f32>
    }
    %1 = tosa.cond_if %arg0 : tensor<i1> -> tensor<f32> {
      tosa.yield %arg1 : tensor<f32>
    } else {
      tosa.yield %arg1 : tensor<f32>
    }
    %2 = tosa.while_loop (%arg2 = %arg0) : (tensor<i1>) -> tensor<i1> {
      tosa.yield %arg2 : tensor<i1>
    } do {
    ^bb0(%arg2: tensor<i1>):
      tosa.yield %arg2 : tensor<i1>
    }
    return
  }
  spirv.module @m Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> attributes {t.a} {
    spirv.SpecConstant @one spec_id(3) = 1.000000e+00 : f32
    spirv.SpecConstant @flag = true
    spirv.GlobalVariable @a bind(0, 1) : !spirv.ptr<f32, Uniform>
    spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
    spirv.GlobalVariable @b initializer(@one) {location = 2 : i32} : !spirv.ptr<f32, Private>
    spirv.func @clamp(%arg0: f32) -> f32 "Inline|Pure" attributes {t.b} {
      %cst_f32 = spirv.Constant 1.000000e+00 : f32
      %0 = spirv.Variable init(%cst_f32) : !spirv.ptr<f32, Function>
      %1 = spirv.Variable : !spirv.ptr<f32, Function>
      %2 = spirv.GL.FClamp %arg0, %arg0, %arg0 : f32
      %3 = spirv.GL.Fma %arg0, %arg0, %arg0 : f32
      spirv.ReturnValue %2 : f32
    }
    spirv.func @main() "None" {
      %true = spirv.Constant true
      %a_addr = spirv.mlir.addressof @a : !spirv.ptr<f32, Uniform>
      spirv.mlir.selection control(Flatten) {
        spirv.BranchConditional %true, ^bb1, ^bb2
      ^bb1:  // pred: ^bb0
        spirv.Branch ^bb2
      ^bb2:  // 2 preds: ^bb0, ^bb1
        spirv.mlir.merge
      }
      %0 = spirv.mlir.loop -> i1 {
        spirv.Branch ^bb1
      ^bb1:  // 2 preds: ^bb0, ^bb2
        spirv.BranchConditional %true, ^bb2, ^bb3
      ^bb2:  // pred: ^bb1
        spirv.Branch ^bb1
      ^bb3:  // pred: ^bb1
        spirv.mlir.merge %true : i1
      }
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main, @id
    spirv.ExecutionMode @main "LocalSize", 4, 1, 1
  }
  spirv.module Physical64 OpenCL {
  }
}

