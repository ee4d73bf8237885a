//! The named ops. The documentation of the dialect explains the formulas.

use super::{Family, Row};

/// Each paragraph has the family of its ops, their documentation, and a formula for each.
macro_rules! named_ops {
    ($($family:ident $doc:literal { $($kind:ident = $formula:literal,)* })*) => {
        /// Which of the named ops an op is. The documentation of [`LinalgDialect`](crate::LinalgDialect) explains the
        /// formulas.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum NamedKind {
            $($(#[doc = concat!("`", $formula, "`")] $kind,)*)*
        }

        impl NamedKind {
            /// All of them.
            pub const ALL: &[Self] = &[$($(Self::$kind,)*)*];
        }

        /// The row of each kind, in the order of the enumeration.
        pub(super) const ROWS: &[Row] = &[$($(
            Row { family: Family::$family, formula: $formula, doc: concat!($doc, "\n\n```text\n", $formula, "\n```") },
        )*)*];
    };
}

named_ops! {
    Copy "Copies an array, and converts its elements." {
        Copy = "copy(X): O = cast(X)",
    }
    Fill "Sets each element to one value." {
        Fill = "fill(x): O = x",
    }
    Plain "Fills a matrix with pseudo-random numbers between `min` and `max`, which are `f64`. The seed is an `i32`." {
        FillRng2d = "fill_rng_2d(min, max, seed): O[i, j] = cast(\
            (f64(2147483647) + f64((i32(j) + ((i32(i) + seed) * i32(1103515245) + i32(12345))) * i32(1103515245) + i32(12345))) \
            * ((max - min) * 0.00000000023283064) + min)",
    }
    Plain "Applies a function to each float." {
        Abs        = "abs(X): O = abs(X)",
        Ceil       = "ceil(X): O = ceil(X)",
        Erf        = "erf(X): O = erf(X)",
        Exp        = "exp(X): O = exp(X)",
        Floor      = "floor(X): O = floor(X)",
        Log        = "log(X): O = log(X)",
        NegF       = "negf(X): O = negf(X)",
        Reciprocal = "reciprocal(X): O = reciprocal(X)",
        Round      = "round(X): O = round(X)",
        Rsqrt      = "rsqrt(X): O = rsqrt(X)",
        Sqrt       = "sqrt(X): O = sqrt(X)",
        Square     = "square(X): O = square(X)",
        Tanh       = "tanh(X): O = tanh(X)",
    }
    Plain "Combines its inputs element by element, and converts none of them." {
        Add         = "add(X, Y): O = X + Y",
        Sub         = "sub(X, Y): O = X - Y",
        Mul         = "mul(X, Y): O = X * Y",
        Div         = "div(X, Y): O = X / Y",
        DivUnsigned = "div_unsigned(X, Y): O = div_unsigned(X, Y)",
        Max         = "max(X, Y): O = max_signed(X, Y)",
        Min         = "min(X, Y): O = min_signed(X, Y)",
        PowF        = "powf(X, Y): O = powf(X, Y)",
        Select      = "select(C, X, Y): O = select(C, X, Y)",
    }
    Matmul "A product of matrices. `indexing_maps` may transpose or broadcast the inputs." {
        Matmul      = "matmul(A, B): C[m, n] += A[m, k] * B[k, n]",
        BatchMatmul = "batch_matmul(A, B): C[b, m, n] += A[b, m, k] * B[b, k, n]",
    }
    Matmul "A sum of products of matrices. `indexing_maps` may transpose or broadcast the inputs. As in MLIR 22, integers \
            are converted as signed whatever `cast` says." {
        BatchReduceMatmul = "batch_reduce_matmul(A, B) for b, m, n, k: C[m, n] += A[b, m, k] * B[b, k, n]",
    }
    Contraction "A product of vectors or matrices." {
        Dot         = "dot(x, y): z[] += x[k] * y[k]",
        Matvec      = "matvec(A, x): y[m] += A[m, k] * x[k]",
        Vecmat      = "vecmat(x, A): y[n] += x[k] * A[k, n]",
        BatchMatvec = "batch_matvec(A, x): y[b, m] += A[b, m, k] * x[b, k]",
        BatchVecmat = "batch_vecmat(x, A): y[b, n] += x[b, k] * A[b, k, n]",
    }
    Contraction "A product of matrices that are stored in tiles, of which the second is transposed." {
        Mmt4d      = "mmt4d(A, B) for m, n, k, i, j, l: C[m, n, i, j] += A[m, k, i, l] * B[n, k, j, l]",
        BatchMmt4d = "batch_mmt4d(A, B) for b, m, n, k, i, j, l: C[b, m, n, i, j] += A[b, m, k, i, l] * B[b, n, k, j, l]",
    }
    Plain "A product of quantized matrices, whose zero points are `za` and `zb`." {
        QuantizedMatmul      = "quantized_matmul(A, B, za, zb): C[m, n] += (A[m, k] - za) * (B[k, n] - zb)",
        QuantizedBatchMatmul = "quantized_batch_matmul(A, B, za, zb): C[b, m, n] += (A[b, m, k] - za) * (B[b, k, n] - zb)",
    }
    Plain "A convolution with no batch and no channels." {
        Conv1d = "conv_1d(I, K): O[w] += I[w + kw] * K[kw]",
        Conv2d = "conv_2d(I, K): O[h, w] += I[h + kh, w + kw] * K[kh, kw]",
        Conv3d = "conv_3d(I, K): O[d, h, w] += I[d + kd, h + kh, w + kw] * K[kd, kh, kw]",
    }
    Window "A convolution from the channels `c` to the features `f`, in each group `g` if there are groups." {
        Conv1dNwcWcf     = "conv_1d_nwc_wcf(I, K): O[n, w, f] += I[n, sw*w + dw*kw, c] * K[kw, c, f]",
        Conv1dNcwFcw     = "conv_1d_ncw_fcw(I, K): O[n, f, w] += I[n, c, sw*w + dw*kw] * K[f, c, kw]",
        Conv2dNhwcHwcf   = "conv_2d_nhwc_hwcf(I, K): O[n, h, w, f] += I[n, sh*h + dh*kh, sw*w + dw*kw, c] * K[kh, kw, c, f]",
        Conv2dNhwcFhwc   = "conv_2d_nhwc_fhwc(I, K): O[n, h, w, f] += I[n, sh*h + dh*kh, sw*w + dw*kw, c] * K[f, kh, kw, c]",
        Conv2dNchwFchw   = "conv_2d_nchw_fchw(I, K): O[n, f, h, w] += I[n, c, sh*h + dh*kh, sw*w + dw*kw] * K[f, c, kh, kw]",
        Conv2dNgchwFgchw = "conv_2d_ngchw_fgchw(I, K): \
            O[n, g, f, h, w] += I[n, g, c, sh*h + dh*kh, sw*w + dw*kw] * K[f, g, c, kh, kw]",
        Conv2dNgchwGfchw = "conv_2d_ngchw_gfchw(I, K): \
            O[n, g, f, h, w] += I[n, g, c, sh*h + dh*kh, sw*w + dw*kw] * K[g, f, c, kh, kw]",
        Conv2dNhwgcGfhwc = "conv_2d_nhwgc_gfhwc(I, K): \
            O[n, h, w, g, f] += I[n, sh*h + dh*kh, sw*w + dw*kw, g, c] * K[g, f, kh, kw, c]",
        Conv3dNdhwcDhwcf = "conv_3d_ndhwc_dhwcf(I, K): \
            O[n, d, h, w, f] += I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c] * K[kd, kh, kw, c, f]",
        Conv3dNcdhwFcdhw = "conv_3d_ncdhw_fcdhw(I, K): \
            O[n, f, d, h, w] += I[n, c, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw] * K[f, c, kd, kh, kw]",
    }
    Window "A convolution of quantized arrays, whose zero points are `zi` and `zk`." {
        Conv2dNhwcHwcfQ = "conv_2d_nhwc_hwcf_q(I, K, zi, zk): \
            O[n, h, w, f] += (I[n, sh*h + dh*kh, sw*w + dw*kw, c] - zi) * (K[kh, kw, c, f] - zk)",
        Conv2dNhwcFhwcQ = "conv_2d_nhwc_fhwc_q(I, K, zi, zk): \
            O[n, h, w, f] += (I[n, sh*h + dh*kh, sw*w + dw*kw, c] - zi) * (K[f, kh, kw, c] - zk)",
        Conv2dNchwFchwQ = "conv_2d_nchw_fchw_q(I, K, zi, zk): \
            O[n, f, h, w] += (I[n, c, sh*h + dh*kh, sw*w + dw*kw] - zi) * (K[f, c, kh, kw] - zk)",
        Conv2dNgchwGfchwQ = "conv_2d_ngchw_gfchw_q(I, K, zi, zk): \
            O[n, g, f, h, w] += (I[n, g, c, sh*h + dh*kh, sw*w + dw*kw] - zi) * (K[g, f, c, kh, kw] - zk)",
        Conv2dNhwgcGfhwcQ = "conv_2d_nhwgc_gfhwc_q(I, K, zi, zk): \
            O[n, h, w, g, f] += (I[n, sh*h + dh*kh, sw*w + dw*kw, g, c] - zi) * (K[g, f, kh, kw, c] - zk)",
        Conv3dNdhwcDhwcfQ = "conv_3d_ndhwc_dhwcf_q(I, K, zi, zk): \
            O[n, d, h, w, f] += (I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c] - zi) * (K[kd, kh, kw, c, f] - zk)",
        DepthwiseConv2dNhwcHwcQ = "depthwise_conv_2d_nhwc_hwc_q(I, K, zi, zk): \
            O[n, h, w, c] += (I[n, sh*h + dh*kh, sw*w + dw*kw, c] - zi) * (K[kh, kw, c] - zk)",
        DepthwiseConv2dNhwcHwcmQ = "depthwise_conv_2d_nhwc_hwcm_q(I, K, zi, zk): \
            O[n, h, w, c, m] += (I[n, sh*h + dh*kh, sw*w + dw*kw, c] - zi) * (K[kh, kw, c, m] - zk)",
    }
    Window "A convolution of each channel `c` on its own, with one filter or with one for each `m`." {
        DepthwiseConv1dNwcWc  = "depthwise_conv_1d_nwc_wc(I, K): O[n, w, c] += I[n, sw*w + dw*kw, c] * K[kw, c]",
        DepthwiseConv1dNwcWcm = "depthwise_conv_1d_nwc_wcm(I, K): O[n, w, c, m] += I[n, sw*w + dw*kw, c] * K[kw, c, m]",
        DepthwiseConv1dNcwCw  = "depthwise_conv_1d_ncw_cw(I, K) for n, w, c, kw: O[n, c, w] += I[n, c, sw*w + dw*kw] * K[c, kw]",
        DepthwiseConv2dNhwcHwc = "depthwise_conv_2d_nhwc_hwc(I, K): \
            O[n, h, w, c] += I[n, sh*h + dh*kh, sw*w + dw*kw, c] * K[kh, kw, c]",
        DepthwiseConv2dNhwcHwcm = "depthwise_conv_2d_nhwc_hwcm(I, K): \
            O[n, h, w, c, m] += I[n, sh*h + dh*kh, sw*w + dw*kw, c] * K[kh, kw, c, m]",
        DepthwiseConv2dNchwChw = "depthwise_conv_2d_nchw_chw(I, K) for n, h, w, c, kh, kw: \
            O[n, c, h, w] += I[n, c, sh*h + dh*kh, sw*w + dw*kw] * K[c, kh, kw]",
        DepthwiseConv3dNdhwcDhwc = "depthwise_conv_3d_ndhwc_dhwc(I, K) for n, d, h, w, kd, kh, kw, c: \
            O[n, d, h, w, c] += I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c] * K[kd, kh, kw, c]",
        DepthwiseConv3dNdhwcDhwcm = "depthwise_conv_3d_ndhwc_dhwcm(I, K) for n, d, h, w, m, kd, kh, kw, c: \
            O[n, d, h, w, c, m] += I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c] * K[kd, kh, kw, c, m]",
        DepthwiseConv3dNcdhwCdhw = "depthwise_conv_3d_ncdhw_cdhw(I, K) for n, d, h, w, kd, kh, kw, c: \
            O[n, c, d, h, w] += I[n, c, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw] * K[c, kd, kh, kw]",
    }
    Window "Combines the elements in each window. `K` gives the sizes of the window, and its elements are not read." {
        PoolingNwcSum          = "pooling_nwc_sum(I, K[kw]): O[n, w, c] += I[n, sw*w + dw*kw, c]",
        PoolingNwcMax          = "pooling_nwc_max(I, K[kw]): O[n, w, c] max= I[n, sw*w + dw*kw, c]",
        PoolingNwcMin          = "pooling_nwc_min(I, K[kw]): O[n, w, c] min= I[n, sw*w + dw*kw, c]",
        PoolingNwcMaxUnsigned  = "pooling_nwc_max_unsigned(I, K[kw]): O[n, w, c] umax= I[n, sw*w + dw*kw, c]",
        PoolingNwcMinUnsigned  = "pooling_nwc_min_unsigned(I, K[kw]): O[n, w, c] umin= I[n, sw*w + dw*kw, c]",
        PoolingNcwSum          = "pooling_ncw_sum(I, K[kw]): O[n, c, w] += I[n, c, sw*w + dw*kw]",
        PoolingNcwMax          = "pooling_ncw_max(I, K[kw]): O[n, c, w] max= I[n, c, sw*w + dw*kw]",
        PoolingNhwcSum         = "pooling_nhwc_sum(I, K[kh, kw]): O[n, h, w, c] += I[n, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNhwcMax         = "pooling_nhwc_max(I, K[kh, kw]): O[n, h, w, c] max= I[n, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNhwcMin         = "pooling_nhwc_min(I, K[kh, kw]): O[n, h, w, c] min= I[n, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNhwcMaxUnsigned = "pooling_nhwc_max_unsigned(I, K[kh, kw]): \
            O[n, h, w, c] umax= I[n, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNhwcMinUnsigned = "pooling_nhwc_min_unsigned(I, K[kh, kw]): \
            O[n, h, w, c] umin= I[n, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNchwSum         = "pooling_nchw_sum(I, K[kh, kw]): O[n, c, h, w] += I[n, c, sh*h + dh*kh, sw*w + dw*kw]",
        PoolingNchwMax         = "pooling_nchw_max(I, K[kh, kw]): O[n, c, h, w] max= I[n, c, sh*h + dh*kh, sw*w + dw*kw]",
        PoolingNdhwcSum = "pooling_ndhwc_sum(I, K[kd, kh, kw]): \
            O[n, d, h, w, c] += I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNdhwcMax = "pooling_ndhwc_max(I, K[kd, kh, kw]): \
            O[n, d, h, w, c] max= I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c]",
        PoolingNdhwcMin = "pooling_ndhwc_min(I, K[kd, kh, kw]): \
            O[n, d, h, w, c] min= I[n, sd*d + dd*kd, sh*h + dh*kh, sw*w + dw*kw, c]",
    }
}
