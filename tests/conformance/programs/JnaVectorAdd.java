// SPDX-License-Identifier: MIT
import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;

/** Calls OpenCL from a virtual machine that has signal handlers and threads of its own. */
public final class JnaVectorAdd {
    private static final int COUNT = 100_000;
    private static final long BYTES = 4L * COUNT;
    private static final long DEVICE_TYPE_ALL = 0xffffffffL;
    private static final long MEM_COPY_HOST_PTR = 1 << 5;
    private static final String SOURCE = """
        kernel void add(global int *a, global const int *b)
        {
            a[get_global_id(0)] += b[get_global_id(0)];
        }""";

    private static final NativeLibrary OPENCL = NativeLibrary.getInstance("libOpenCL.so.1");

    private JnaVectorAdd() {
    }

    private static void check(String name, int status) {
        if (status != 0) {
            throw new IllegalStateException(name + " failed with " + status);
        }
    }

    private static void call(String name, Object... arguments) {
        check(name, OPENCL.getFunction(name).invokeInt(arguments));
    }

    /** Calls a function whose last parameter receives the status. */
    private static Pointer create(String name, Object... arguments) {
        Function function = OPENCL.getFunction(name);
        IntByReference status = new IntByReference();
        Object[] all = java.util.Arrays.copyOf(arguments, arguments.length + 1);
        all[arguments.length] = status;
        Pointer object = function.invokePointer(all);
        check(name, status.getValue());
        return object;
    }

    public static void main(String[] arguments) {
        PointerByReference platform = new PointerByReference();
        PointerByReference device = new PointerByReference();
        call("clGetPlatformIDs", 1, platform, null);
        call("clGetDeviceIDs", platform.getValue(), DEVICE_TYPE_ALL, 1, device, null);
        Pointer context = create("clCreateContext", null, 1, device, null, null);
        Pointer queue = create("clCreateCommandQueue", context, device.getValue(), 0L);
        Pointer program =
            create("clCreateProgramWithSource", context, 1, new String[] {SOURCE}, null);
        call("clBuildProgram", program, 0, null, null, null, null);
        Pointer kernel = create("clCreateKernel", program, "add");

        Memory data = new Memory(BYTES);
        Pointer[] buffers = new Pointer[2];
        for (int which = 0; which < buffers.length; which++) {
            for (int i = 0; i < COUNT; i++) {
                data.setInt(4L * i, i * (which + 2));
            }
            buffers[which] = create("clCreateBuffer", context, MEM_COPY_HOST_PTR, BYTES, data);
            call("clSetKernelArg", kernel, which, 8L, new PointerByReference(buffers[which]));
        }
        call("clEnqueueNDRangeKernel", queue, kernel, 1, null, new long[] {COUNT}, null, 0, null,
            null);
        call("clEnqueueReadBuffer", queue, buffers[0], 1, 0L, BYTES, data, 0, null, null);

        for (int i = 0; i < COUNT; i++) {
            if (data.getInt(4L * i) != 5 * i) {
                throw new IllegalStateException("element " + i + " is wrong");
            }
        }
        System.out.println("vector addition through JNA is correct");
    }
}
