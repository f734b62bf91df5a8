heat: heat.c
	gcc -O2 -g -o heat heat.c
