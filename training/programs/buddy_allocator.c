/* Runs a buddy page allocator under a random load. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_ORDER 10
#define PAGES (1 << MAX_ORDER)
#define PAGE_SIZE 64
#define SLOTS 128

struct page {
	struct page *next, **back;
	unsigned order : 4, is_free : 1;
};

static struct page pages[PAGES], *free_list[MAX_ORDER + 1];

static void list_add(struct page *p, unsigned order)
{
	p->order = order;
	p->is_free = 1;
	p->back = &free_list[order];
	p->next = free_list[order];
	if (p->next)
		p->next->back = &p->next;
	free_list[order] = p;
}

static void list_remove(struct page *p)
{
	*p->back = p->next;
	if (p->next)
		p->next->back = p->back;
	p->is_free = 0;
}

static unsigned order_for(size_t bytes)
{
	unsigned order = 0;
	while ((size_t)PAGE_SIZE << order < bytes)
		order++;
	return order;
}

static struct page *buddy_of(const struct page *p, unsigned order)
{
	return &pages[(p - pages) ^ (1 << order)];
}

struct page *allocate(size_t bytes)
{
	unsigned want = order_for(bytes), have = want;
	while (have <= MAX_ORDER && !free_list[have])
		have++;
	if (have > MAX_ORDER)
		return NULL;
	struct page *p = free_list[have];
	list_remove(p);
	while (have-- > want)
		list_add(buddy_of(p, have), have);
	p->order = want;
	return p;
}

void release(struct page *p)
{
	unsigned order = p->order;
	for (; order < MAX_ORDER; order++) {
		struct page *buddy = buddy_of(p, order);
		if (!buddy->is_free || buddy->order != order)
			break;
		list_remove(buddy);
		p = buddy < p ? buddy : p;
	}
	list_add(p, order);
}

unsigned free_pages(void)
{
	unsigned n = 0;
	for (int order = 0; order <= MAX_ORDER; order++)
		for (const struct page *p = free_list[order]; p; p = p->next)
			n += 1u << order;
	return n;
}

int main(int argc, char **argv)
{
	struct page *held[SLOTS] = {0};
	uint32_t rng = 3, refused = 0, spare = 0;
	list_add(pages, MAX_ORDER);
	for (int i = 18000 * (argc > 1 ? atoi(argv[1]) : 1); i > 0; i--) {
		rng = rng * 214013u + 13u;
		struct page **slot = &held[rng >> 25];
		if (*slot) release(*slot);
		refused += !(*slot = allocate(1 + ((rng >> 12 & 2047) >> (rng >> 23 & 3))));
		if (i % 8 == 0) spare += free_pages();
	}
	printf("refused %u\nspare %u\n", refused, spare);
}
