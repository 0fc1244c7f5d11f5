package main

const behaviour = "release"
