#!/bin/sh
# SPDX-License-Identifier: MIT
# Takes requests from its socket, and never answers.
exec cat <&3 >/dev/null
