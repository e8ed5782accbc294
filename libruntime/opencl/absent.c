// SPDX-License-Identifier: MIT
/*
 * The entry points of optional features that Heddle lacks. The ICD loader calls through the table
 * without looking, so each is there to give the error that the specification asks for.
 */
#include "libruntime/opencl/object.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* For a call with the same parameters and the same answer as another. */
#define ALIAS(other) __attribute__((alias(#other)))

static cl_int absent_from_context(cl_context context)
{
    return object_is(context, OBJECT_CONTEXT) ? CL_INVALID_OPERATION : CL_INVALID_CONTEXT;
}

static cl_int not_from_gl(cl_mem memory)
{
    return object_is(memory, OBJECT_MEMORY) ? CL_INVALID_GL_OBJECT : CL_INVALID_MEM_OBJECT;
}

/* Queues on the device. */

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue queue)
{
    return absent_from_context(context);
}

/* Sharing with OpenGL and EGL. No context was made from one of theirs. */

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj,
                            cl_int *errcode_ret)
{
    return refuse(CL_INVALID_CONTEXT, errcode_ret);
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                             cl_GLint miplevel, cl_GLuint texture, cl_int *errcode_ret)
{
    return refuse(CL_INVALID_CONTEXT, errcode_ret);
}

extern __typeof__(clCreateFromGLTexture2D) clCreateFromGLTexture2D ALIAS(clCreateFromGLTexture);
extern __typeof__(clCreateFromGLTexture3D) clCreateFromGLTexture3D ALIAS(clCreateFromGLTexture);

cl_mem clCreateFromGLRenderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint renderbuffer,
                                  cl_int *errcode_ret)
{
    return refuse(CL_INVALID_CONTEXT, errcode_ret);
}

cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret)
{
    return refuse(CL_INVALID_CONTEXT, errcode_ret);
}

cl_int clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type,
                         cl_GLuint *gl_object_name)
{
    return not_from_gl(memobj);
}

cl_int clGetGLTextureInfo(cl_mem memobj, cl_gl_texture_info name, size_t value_size, void *value,
                          size_t *size_ret)
{
    return not_from_gl(memobj);
}

cl_int clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info name,
                             size_t value_size, void *value, size_t *size_ret)
{
    return CL_INVALID_OPERATION;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events,
                                 const cl_event *wait_list, cl_event *event)
{
    return object_is(queue, OBJECT_QUEUE) ? CL_INVALID_OPERATION : CL_INVALID_COMMAND_QUEUE;
}

extern __typeof__(clEnqueueReleaseGLObjects)
    clEnqueueReleaseGLObjects ALIAS(clEnqueueAcquireGLObjects);
extern __typeof__(clEnqueueAcquireEGLObjectsKHR)
    clEnqueueAcquireEGLObjectsKHR ALIAS(clEnqueueAcquireGLObjects);
extern __typeof__(clEnqueueReleaseEGLObjectsKHR)
    clEnqueueReleaseEGLObjectsKHR ALIAS(clEnqueueAcquireGLObjects);

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay,
                               CLeglImageKHR eglimage, cl_mem_flags flags,
                               const cl_egl_image_properties_khr *properties, cl_int *errcode_ret)
{
    return refuse(absent_from_context(context), errcode_ret);
}

cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                     cl_int *errcode_ret)
{
    return refuse(absent_from_context(context), errcode_ret);
}

/* The extension that came before clCreateSubDevices(). */

cl_int clCreateSubDevicesEXT(cl_device_id in_device,
                             const cl_device_partition_property_ext *properties,
                             cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
{
    return CL_INVALID_OPERATION;
}

cl_int clRetainDeviceEXT(cl_device_id device)
{
    return CL_INVALID_OPERATION;
}

extern __typeof__(clReleaseDeviceEXT) clReleaseDeviceEXT ALIAS(clRetainDeviceEXT);
